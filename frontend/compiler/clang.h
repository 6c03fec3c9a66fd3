#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/compiler/cache.h"
#include "isa/error.h"

namespace gcnsim::frontend {

inline constexpr std::string_view kDefaultCompiler = "clang-19";

// The compiler failed. The message is the compiler's.
class CompileError : public InputError {
 public:
  using InputError::InputError;
};

// Runs clang as a child process, and caches its output.
class Clang {
 public:
  using Arguments = std::vector<std::string>;
  struct Output {
    std::string contents;
    std::string warnings;
  };

  // An empty name means the default. Throws InputError if it cannot run.
  explicit Clang(std::string_view program);

  const std::string& program() const { return program_; }
  // All that --version prints.
  const std::string& version() const { return version_; }
  // The major version, or 0 if --version does not give it.
  int major_version() const;

  // Gives it `input` as the file "-", and collects the file that it writes. Throws CompileError; InputError past
  // the limit on compile time; or, if it was killed or ran out of memory or disk, which is no fault of the input,
  // std::runtime_error.
  Output run(const Arguments& arguments, std::string_view input) const;
  // Like run(), but through the cache. `other_inputs` is a hash of everything that clang reads apart from `input`.
  Output run_cached(const Arguments& arguments, std::string_view input, const Hash& other_inputs = {}) const;

  // Makes a code object of an object file, through the cache. To compile and link in one run, clang would make a
  // temporary file, and leave it behind when interrupted.
  Output link(std::string_view object, std::string_view processor) const;

 private:
  Output output_of(const Arguments& command, std::string_view input) const;
  Output cached(Hash key, const std::function<Output()>& make) const;

  std::string program_;
  std::string version_;
  Cache cache_;
};

Clang::Arguments joined(std::initializer_list<Clang::Arguments> parts);
// A path as a word that clang cannot take for an option or a file of options.
std::string path_argument(const std::filesystem::path& path);
// Has clang read a source by its path, so that it finds the headers beside it. Its input must be empty.
Clang::Arguments source_arguments(const std::filesystem::path& path);

}  // namespace gcnsim::frontend
