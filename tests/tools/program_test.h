#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "tests/support/scratch_folder.h"

namespace gcnsim::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs the real program in a new folder, which holds a copy of the workloads.
class ProgramTest : public testing::Test {
 protected:
  // One group of the register-hungry workload, on one CU.
  static inline const std::string kSmallGemm = "gemm.cl --global 16,16 --local 16,16 --arg n=8 --set cus=1";

  ProgramTest();

  void write(const std::string& name, std::string_view contents) const { folder_.write(name, contents); }
  std::string path(const std::string& name) const { return folder_.path(name); }
  std::string read(const std::string& name) const { return folder_.read(name); }

  Outcome shell(const std::string& command) const;
  // The arguments pass through the shell.
  Outcome gcnsim(const std::string& arguments) const;
  // These two expect success. Prose comes back with its lines joined, so that no test depends on where they break.
  std::string prose(const std::string& arguments) const;
  nlohmann::json json(const std::string& arguments) const;
  // Expects this exit status, a message with all the fragments, and nothing on standard output.
  void expect_failure(int status, const std::string& arguments, std::initializer_list<std::string> fragments) const;

 private:
  ScratchFolder folder_;
};

}  // namespace gcnsim::test
