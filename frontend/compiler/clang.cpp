#include "frontend/compiler/clang.h"

#include "frontend/compiler/process.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

Clang::Clang(std::string_view program) : program_(program.empty() ? kDefaultCompiler : program) {
  version_ = run_process(Arguments{program_, "--version"}).output;
}

Clang::Output Clang::run(const Arguments& arguments, std::string_view input) const {
  // Crash reports would leave files behind, and the working directory would tie cache entries to it.
  Arguments command{program_, "-Qunused-arguments", "-fno-crash-diagnostics", "-fdebug-compilation-dir=.", "-o", "-"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  ProcessResult result = run_process(command, input);
  std::string messages(trimmed(result.messages));
  std::erase(messages, '\0');
  if (!result.succeeded) throw CompileError(program_ + " failed:\n" + messages);
  return {std::move(result.output), std::move(messages)};
}

Clang::Output Clang::run_cached(const Arguments& arguments, std::string_view input, const Hash& other_inputs) const {
  Hash key = other_inputs;
  key.add(program_).add(version_).add(input);
  for (const std::string& argument : arguments) key.add(argument);

  if (const std::optional<std::string> entry = cache_.find(key)) {
    const std::size_t separator = entry->find('\0');
    return {entry->substr(separator + 1), entry->substr(0, separator)};
  }
  Output output = run(arguments, input);
  cache_.store(key, output.warnings + '\0' + output.contents);
  return output;
}

}  // namespace gcnsim::frontend
