#include <sys/wait.h>

#include <csignal>

#include "frontend/support/spawn.h"
#include "tests/tools/host/host_test.h"

namespace gcnsim::test {
namespace {

class Interruption : public HostTest {
 protected:
  static inline const std::string kLongRun = "spin.cl --global 64 --set cus=1 --mode timed --html old --dump x=old";

  Interruption() {
    write("spin.cl", "kernel void k(volatile global int* x) { for (int i = 0; i < 100000000; ++i) x[0] = i; }");
    write("study.toml", "[[launch]]\nfile = 'k.cl'\nglobal = [64]\ncompiler = './cc'\n[vary]\nvgprs = [32, 64]\n");
    write("old", "old");
    std::filesystem::create_directory(path("tmp"));
  }

  // Signals gcnsim, or its whole group, once the shell condition holds, and expects that nothing is left of it.
  void interrupt(const std::string& arguments, const std::string& condition, int signal, bool whole_group) const {
    SCOPED_TRACE(fmt::format("{}: signal {} to the {}", arguments, signal, whole_group ? "group" : "process"));
    const std::string command =
        fmt::format("cd '{}'; echo $$ >pid; TMPDIR=tmp GCNSIM_CACHE_DIR=cache exec env --default-signal '{}' {} 2>said",
                    path(""), GCNSIM_PROGRAM, arguments);
    shell("rm -f started pid");
    const pid_t program = frontend::spawn(std::vector<std::string>{"sh", "-c", command}, [] {
      setpgid(0, 0);
      sigset_t none;
      sigemptyset(&none);
      sigprocmask(SIG_SETMASK, &none, nullptr);
    });
    EXPECT_EQ(shell(fmt::format("timeout 100 sh -c 'until {}; do sleep 0.01; done'", condition)).status, 0);
    kill(whole_group ? -program : program, signal);
    int status = 0;
    waitpid(program, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << status << read("said");
    EXPECT_THAT(read("said"), testing::Not(testing::HasSubstr("ended by signal")));
    EXPECT_EQ(survivors(), "");
    EXPECT_EQ(drafts() + shell("ls -A tmp").out, "");
    EXPECT_EQ(read("old"), "old");
  }

  void interrupt_in_every_way(const std::string& arguments, const std::string& condition = "[ -e started ]") const {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
      for (const bool whole_group : {false, true}) interrupt(arguments, condition, signal, whole_group);
  }

  void write_stubborn_compiler() const { write_compiler("trap '' INT TERM HUP PIPE; sleep 100 & touch started; wait"); }
};

TEST_F(Interruption, OfACompileEndsTheCompilersChildren) {
  write_stubborn_compiler();
  interrupt_in_every_way(kRun + " --compiler ./cc --html old");
  interrupt("sweep k.cl --global 64 --compiler ./cc --html old", "[ -e started ]", SIGTERM, false);
  interrupt("study study.toml --out out.h5", "[ -e started ]", SIGINT, true);
  EXPECT_THAT(read("said"), testing::HasSubstr("carries on"));
}

TEST_F(Interruption, OfTheRealCompilerLeavesNoFileEvenAfterKill) {
  // It takes far longer to compile than the test waits.
  std::string statements;
  for (int index = 0; index < 3000; ++index) statements += fmt::format("x[{}] = tan(x[{}]);\n", index, index / 2);
  write("slow.cl", "kernel void k(global float* x) {" + statements + "}");
  write_compiler("(sleep 0.3; touch started) &");
  for (const int signal : {SIGINT, SIGKILL})
    interrupt("run slow.cl --global 64 --compiler ./cc", "[ -e started ]", signal, signal == SIGINT);
}

TEST_F(Interruption, OfASimulationLeavesTheOldFiles) {
  const std::string has_worked = R"sh([ -s pid ] && [ $(cut -d" " -f14 /proc/$(cat pid)/stat) -gt 20 ])sh";
  interrupt("run " + kLongRun, has_worked, SIGINT, false);
  interrupt("sweep --vgprs 32,64 " + kLongRun, has_worked, SIGHUP, true);
}

TEST_F(Interruption, OfAWriteRemovesItsDraft) {
  const std::string has_large_draft = R"sh([ -n "$(find . -maxdepth 1 -name "*draft*" -size +0)" ])sh";
  interrupt(kRun + " --arg 'x=int[200000000]' --dump x=old", has_large_draft, SIGTERM, false);
}

TEST_F(Interruption, OfExecEndsAllThatItsProgramStarted) {
  write_stubborn_compiler();
  write("headers/weights.h", "#define WEIGHT 3");
  write("script", "touch launches/.gcnsim-draft-1; '" GCNSIM_OPENCL_CLIENT "' double; echo carried on");
  const std::string command = "exec --compiler ./cc --capture launches -- sh script";
  interrupt(command, "[ -e started ]", SIGTERM, false);
  interrupt(command, "[ -e started ]", SIGINT, true);
  interrupt_in_every_way("exec -- sh -c 'sleep 100 & touch started; exec sleep 100'");
}

TEST_F(Interruption, AClosedPipeEndsItQuietly) {
  const Outcome outcome = shell(fmt::format(
      R"sh({{ env --default-signal '{}' {} --arg 'x=int[1000000]' --dump x=/dev/stdout; echo $? >&2; }} | true)sh",
      GCNSIM_PROGRAM, kRun));
  EXPECT_EQ(outcome.err, fmt::format("{}\n", 128 + SIGPIPE));
}

TEST_F(Interruption, ASignalThatWasIgnoredStaysIgnored) {
  write_compiler("kill -HUP $PPID");
  EXPECT_EQ(gcnsim_after("env --ignore-signal=HUP", kRun + " --compiler ./cc").status, 0);
}

TEST_F(Interruption, TheDriverHandlesNoSignalsInItsHost) {
  write("headers/weights.h", "#define WEIGHT 3");
  write_compiler("grep SigCgt /proc/$PPID/status >caught");
  ASSERT_EQ(gcnsim_after("", "exec --compiler ./cc -- '" GCNSIM_OPENCL_CLIENT "' double").status, 0);
  const std::uint64_t caught = std::stoull(read("caught").substr(sizeof "SigCgt"), nullptr, 16);
  // A sanitizer catches crashes, and the C library keeps signals above these for its threads.
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGCHLD, SIGXFSZ})
    EXPECT_EQ(caught >> (signal - 1) & 1, 0U) << signal;
}

}  // namespace
}  // namespace gcnsim::test
