#include "tests/tools/host/host_test.h"

namespace gcnsim::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class OutputFiles : public HostTest {
 protected:
  static inline const std::string kSweep = "sweep k.cl --global 64 --set cus=1 --vgprs 32";

  OutputFiles() { write("study.toml", "[[launch]]\nfile = 'k.cl'\nglobal = [64]\n[vary]\ncus = [1]\n"); }
};

TEST_F(OutputFiles, ABadPlaceIsRefusedBeforeTheWork) {
  write("k.cl", "#error the work began");
  shell("ln -s absent/file dangling; ln -s loop loop");
  for (const std::string& command : std::vector<std::string>{
           kRun + " --dump x=", kRun + " --html ", kRun + " --trace ", kRun + " --hdf5 ",
           kSweep + " --dump x=", kSweep + " --html ", kSweep + " --hdf5 ", "study study.toml --out ",
           "lesson 2 --html ", "report absent.h5 --html ", "lesson --html "}) {
    for (const std::string place : {"absent/file", "dangling", "loop", "/proc/file", "/dev/fd/77"})
      expect_failure(2, command + place, {"cannot write to " + place});
    expect_failure(2, command + "lessons", {"needs the name of a file"});
  }
  expect_failure(2, kRun + " --html --json", {"--html needs"});
  expect_failure(2, kRun + " --html ./k.cl", {"would overwrite the input k.cl"});
  expect_failure(2, kRun + " --hdf5 /dev/stdout", {"not a regular file"});
  EXPECT_EQ(drafts(), "");
}

TEST_F(OutputFiles, AFailedWriteLeavesTheOldFile) {
  ASSERT_EQ(gcnsim_after("", kRun + " --hdf5 r.h5").status, 0);
  const std::string old = read("r.h5");
  const std::string large = "run k.cl --global 16384 --set cus=1 --arg 'x=int[100000]'";
  for (const std::string& command : {large + " --dump x=old", large + " --html old", large + " --trace old",
                                     large + " --hdf5 old", std::string("report r.h5 --html old")}) {
    write("old", old);
    gcnsim_after("", large);
    const Outcome outcome = gcnsim_after("ulimit -f 32;", command);
    EXPECT_THAT(outcome.err, HasSubstr("cannot write old: File too large")) << command;
    EXPECT_NE(outcome.status, 0);
    EXPECT_TRUE(read("old") == old) << command;
  }
  EXPECT_EQ(drafts(), "");
}

TEST_F(OutputFiles, LinksStayLinksAndPermissionsStay) {
  shell(
      "mkdir far; echo old >far/page; chmod 640 far/page; ln -s far/page page; ln -s far/rows rows; ln -s far/all all");
  prose(kRun + " --html page --hdf5 rows --trace " + std::string(255, 'n'));
  prose("study study.toml --out all");
  EXPECT_EQ(shell("stat -c %F page rows all | uniq; stat -c %a far/page; ls -A far").out,
            "symbolic link\n640\nall\npage\nrows\n");
  EXPECT_THAT(read("far/page"), HasSubstr("<html"));
}

TEST_F(OutputFiles, StreamsAreWrittenInPlace) {
  write("log", "earlier\n");
  gcnsim("exec --summary /dev/stdout -- echo program >>log");
  EXPECT_THAT(read("log"), StartsWith("earlier\nprogram\n{"));
  const std::string both = gcnsim(kRun + " --dump x=/dev/stdout").out;
  EXPECT_THAT(both, testing::AllOf(StartsWith("\x93NUMPY"), HasSubstr("k on mi50")));
  EXPECT_EQ(gcnsim(kRun + " --dump x=/dev/stdout | cat").out.substr(0, 200), both.substr(0, 200));
  EXPECT_THAT(gcnsim_after("mkfifo fifo; timeout 60 cat fifo &", "exec --summary fifo -- true; wait").out,
              StartsWith("{"));
}

}  // namespace
}  // namespace gcnsim::test
