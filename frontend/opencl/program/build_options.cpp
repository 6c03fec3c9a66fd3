#include "frontend/opencl/program/build_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/compiler/clang.h"
#include "frontend/compiler/option_words.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The last is how the specification of OpenCL 1.2 spells it for the linker.
constexpr auto kArithmeticOptions =
    std::to_array<std::string_view>({"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                                     "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-signed-zeroes"});

// OpenCL's options, and clang's families that tune the code. Clang judges the rest of each.
constexpr auto kCompileOptionPrefixes =
    std::to_array<std::string_view>({"-D", "-U", "-cl-", "-W", "-O", "-f", "-m", "-R"});

std::vector<std::string> option_words(std::string_view text) try {
  return split_build_options(text);
} catch (const InputError& error) {
  throw OptionsError(fmt::format("cannot read the options '{}': {}", text, error.what()));
}

void check_compile_option(std::string_view option) {
  const auto is_prefix = [&](std::string_view prefix) { return option.starts_with(prefix); };
  if (option != "-w" && option != "-g" && std::ranges::none_of(kCompileOptionPrefixes, is_prefix))
    throw OptionsError(fmt::format("'{}' is not an option of the OpenCL compiler", option));
  if (option.starts_with("-cl-std=") && !contains(lower_case(option), "=cl1."))
    throw OptionsError(fmt::format("'{}': the device supports OpenCL C up to CL1.2", option));
}

}  // namespace

CompileOptions parse_compile_options(std::string_view text) {
  const std::vector<std::string> words = option_words(text);
  CompileOptions options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string option = *word;
    const bool takes_next = option == "-D" || option == "-U" || option == "-I" || option == "-mllvm";
    if (takes_next && ++word == words.end()) throw OptionsError(fmt::format("'{}' needs a value", option));
    if (option == "-mllvm") {
      options.others.insert(options.others.end(), {option, *word});
      continue;
    }
    if (takes_next) option += *word;
    if (option.starts_with("-I")) {
      options.include_folders.push_back("-I" + path_argument(option.substr(2)));
    } else {
      check_compile_option(option);
      options.others.push_back(std::move(option));
    }
  }
  return options;
}

ProgramType parse_link_options(std::string_view text) {
  std::vector<std::string> words = option_words(text);
  const bool creates_library = std::erase(words, "-create-library") != 0;
  if (std::erase(words, "-enable-link-options") != 0 && !creates_library)
    throw OptionsError("'-enable-link-options' needs '-create-library'");
  for (const std::string& word : words)
    if (std::ranges::count(kArithmeticOptions, word) == 0)
      throw OptionsError(fmt::format("'{}' is not an option of the OpenCL linker", word));
  return creates_library ? ProgramType::kLibrary : ProgramType::kExecutable;
}

}  // namespace gcnsim::frontend
