#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/tools/program_test.h"

namespace gcnsim::test {

// For what gcnsim does to its host's files and processes. Has k.cl, which stores 7.
class HostTest : public ProgramTest {
 protected:
  static inline const std::string kRun = "run k.cl --global 64 --set cus=1";

  HostTest() { write("k.cl", "kernel void k(global int* x) { x[0] = 7; }"); }

  // `before` is shell text, such as settings of variables. The cache is the test's own.
  Outcome gcnsim_after(const std::string& before, const std::string& arguments) const {
    return shell(fmt::format("export GCNSIM_CACHE_DIR=cache; {} '{}' {}", before, GCNSIM_PROGRAM, arguments));
  }

  // ./cc runs these shell commands where clang would make machine code.
  void write_compiler(const std::string& commands) const {
    write("cc", "#!/bin/sh\ncase \"$*\" in *internalize*)\n" + commands + "\nesac\nexec clang-19 \"$@\"\n");
    std::filesystem::permissions(path("cc"), std::filesystem::perms::owner_all);
  }

  std::string drafts() const { return shell("find . -name '*draft*' -o -name merging").out; }

  // The processes that work in the test's folder, once any that were killed have had time to go.
  std::string survivors() const {
    return shell(R"sh(here=$(pwd -P); cd /
      for try in $(seq 100); do
        left=$(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$here" ! -path "/proc/$$/*" 2>/dev/null)
        [ -z "$left" ] && break
        sleep 0.02
      done
      printf %s "$left")sh")
        .out;
  }
};

}  // namespace gcnsim::test
