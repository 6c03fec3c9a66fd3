#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/compiler/cache.h"
#include "isa/error.h"

namespace gcnsim::frontend {

inline constexpr std::string_view kDefaultCompiler = "clang-19";

// The compiler failed. The message is its own.
class CompileError : public InputError {
 public:
  using InputError::InputError;
};

// A clang to run as a child process, behind the cache.
class Clang {
 public:
  using Arguments = std::vector<std::string>;
  struct Output {
    std::string contents;
    std::string warnings;
  };

  // An empty name means the default. Throws InputError if it cannot run.
  explicit Clang(std::string_view program);

  // All that --version prints.
  const std::string& version() const { return version_; }

  // Gives it `input` as the file "-", and collects the file that it writes. Throws CompileError; or, if it was
  // killed or ran out of memory or disk, which is no fault of the input, std::runtime_error.
  Output run(const Arguments& arguments, std::string_view input) const;
  // `other_inputs` stands for everything that it reads apart from `input`.
  Output run_cached(const Arguments& arguments, std::string_view input, const Hash& other_inputs = {}) const;

 private:
  std::string program_;
  std::string version_;
  Cache cache_;
};

}  // namespace gcnsim::frontend
