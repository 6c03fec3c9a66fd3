#include "frontend/compiler/clang.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "frontend/compiler/process.h"
#include "frontend/support/memo.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// Messages which show that the host, not the input, stopped clang, its linker or its output.
constexpr auto kHostTroubles = std::to_array<std::string_view>(
    {"LLVM ERROR: out of memory", "std::bad_alloc'", ": Cannot allocate memory", ": No space left on device",
     ": Disk quota exceeded", ": File too large", "error while loading shared libraries", "execute command: Killed",
     "execute command: Terminated", "execute command: Interrupt", "execute command: Hangup",
     "execute command: File size limit"});

constexpr const char* kTimeLimitVariable = "GCNSIM_COMPILE_SECONDS";

std::chrono::seconds compile_time_limit() {
  const char* text = std::getenv(kTimeLimitVariable);
  if (text == nullptr || *text == '\0') return kUsualTimeLimit;
  const int seconds = parse_number<int>(trimmed(text)).value_or(0);
  if (seconds <= 0)
    throw InputError(fmt::format("{}: '{}' is not a number of seconds, such as 3600", kTimeLimitVariable, text));
  return std::chrono::seconds(seconds);
}

ProcessResult run_compiler(const Clang::Arguments& command, std::string_view input = {}) {
  ProcessResult result = run_process(command, input, compile_time_limit());
  if (result.ran_out_of_time)
    throw InputError(fmt::format("{} on compile time; {} raises it", result.messages, kTimeLimitVariable));
  const auto is_reported = [&](std::string_view trouble) { return contains(result.messages, trouble); };
  if (!result.succeeded && (result.was_stopped || std::ranges::any_of(kHostTroubles, is_reported)))
    throw std::runtime_error(command.front() + " could not finish:\n" + result.messages);
  return result;
}

// Shortens a crash's pages of addresses and nodes to what the compiler was doing, which is all that a user needs.
std::string failure_text(const std::string& program, std::string_view messages) {
  if (!contains(messages, "Stack dump:") && !contains(messages, "error in backend: Cannot select"))
    return fmt::format("{} failed:\n{}", program, messages);
  std::string text = program + " crashed, which is a bug in it; another -O level, budget or --compiler may avoid it:";
  for (const std::string_view line : split(messages, "\n")) {
    const bool is_telling =
        contains(line, "error: ") || contains(line, "Running pass") || line.starts_with("In function");
    if (is_telling && !contains(line, "Program arguments:")) text += fmt::format("\n{}", line);
  }
  return text;
}

}  // namespace

Clang::Arguments joined(std::initializer_list<Clang::Arguments> parts) {
  Clang::Arguments whole;
  for (const Clang::Arguments& part : parts) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

std::string path_argument(const std::filesystem::path& path) {
  return path.native().starts_with('-') || path.native().starts_with('@') ? "." / path : path;
}

Clang::Arguments source_arguments(const std::filesystem::path& path) {
  // Clang hands the bare name on to itself, and would then read "@name" as a file of options.
  if (path.filename().native().starts_with('@')) return {"-include", path_argument(path), "-"};
  return {path_argument(path)};
}

Clang::Clang(std::string_view program) : program_(program.empty() ? kDefaultCompiler : program) {
  version_ = run_compiler({program_, "--version"}).output;
}

int Clang::major_version() const { return parse_number<int>(text_after(version_, "clang version ", ".")).value_or(0); }

Clang::Output Clang::run(const Arguments& arguments, std::string_view input) const {
  // Turns off crash reports, which leave files behind, and keeps the working directory out of cached output.
  Arguments command{program_, "-Qunused-arguments", "-fno-crash-diagnostics", "-fdebug-compilation-dir=.", "-o", "-"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return output_of(command, input);
}

Clang::Output Clang::output_of(const Arguments& command, std::string_view input) const {
  ProcessResult result = run_compiler(command, input);
  std::string messages(trimmed(result.messages));
  std::erase(messages, '\0');
  if (!result.succeeded) throw CompileError(failure_text(program_, messages));
  return {std::move(result.output), std::move(messages)};
}

Clang::Output Clang::run_cached(const Arguments& arguments, std::string_view input, const Hash& other_inputs) const {
  Hash key = other_inputs;
  key.add(input);
  for (const std::string& argument : arguments) key.add(argument);
  return cached(key, [&] { return run(arguments, input); });
}

// Loading clang takes longer than the linking, so it is asked once for its linker's command, which is then run alone.
Clang::Output Clang::link(std::string_view object, std::string_view processor) const {
  const auto ask = [&] {
    const std::string plan = run({"-###", "--target=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", processor), "-nogpulib",
                                  "-Xlinker", "/proc/self/fd/0"},
                                 {})
                                 .warnings;
    std::istringstream last_line(plan.substr(plan.rfind('\n') + 1));
    Arguments command;
    for (std::string word; last_line >> std::quoted(word);) command.push_back(word);
    if (command.empty()) throw CompileError(program_ + " does not say how to link, when it is given -###");
    return command;
  };
  static auto& commands = *new Memo<std::string, Arguments>;
  return cached(Hash().add(processor).add(object),
                [&] { return output_of(commands.get(fmt::format("{} {}", program_, processor), ask), object); });
}

Clang::Output Clang::cached(Hash key, const std::function<Output()>& make) const {
  key.add(program_).add(version_);
  if (const std::optional<std::string> entry = cache_.find(key)) {
    const std::size_t separator = entry->find('\0');
    return {entry->substr(separator + 1), entry->substr(0, separator)};
  }
  Output output = make();
  cache_.store(key, output.warnings + '\0' + output.contents);
  return output;
}

}  // namespace gcnsim::frontend
