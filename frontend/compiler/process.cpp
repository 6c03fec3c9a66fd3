#include "frontend/compiler/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>
#include <vector>

#include "frontend/support/descriptor.h"
#include "isa/error.h"

namespace gcnsim::frontend {

namespace {

pid_t spawn(std::span<const std::string> command, const Descriptor& input, const Descriptor& output,
            const Descriptor& messages) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.number(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOMEM || error == EAGAIN) throw std::system_error(error, std::generic_category(), command[0]);
  if (error != 0)
    throw InputError(fmt::format("cannot run {}: {}", command[0], std::generic_category().message(error)));
  return child;
}

// False if the deadline came first.
bool read_to_end(const Descriptor& pipe, std::chrono::steady_clock::time_point deadline, std::string& text) {
  do {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd watched{.fd = pipe.number(), .events = POLLIN};
    if (left.count() <= 0 || TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(left.count()))) <= 0) return false;
  } while (pipe.read_more(text));
  return true;
}

}  // namespace

ProcessResult run_process(std::span<const std::string> command, std::string_view input,
                          std::chrono::seconds time_limit) {
  const Descriptor input_file(memfd_create("input", MFD_CLOEXEC));
  const Descriptor output_file(memfd_create("output", MFD_CLOEXEC));
  for (std::size_t done = 0; done < input.size();)
    done += checked_system_call(
        pwrite(input_file.number(), input.data() + done, input.size() - done, static_cast<off_t>(done)));

  std::array<int, 2> ends{};
  checked_system_call(pipe2(ends.data(), O_CLOEXEC));
  const Descriptor messages(ends[0]);
  const pid_t child = spawn(command, input_file, output_file, Descriptor(ends[1]));

  ProcessResult result;
  const bool in_time = read_to_end(messages, std::chrono::steady_clock::now() + time_limit, result.messages);
  if (!in_time) kill(child, SIGKILL);
  int status = 0;
  checked_system_call(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)));
  if (!in_time) throw InputError(fmt::format("{} ran past the limit of {} s", command[0], time_limit.count()));
  if (WIFSIGNALED(status)) result.messages += fmt::format("{} was ended by signal {}\n", command[0], WTERMSIG(status));
  result.succeeded = status == 0;
  constexpr std::array kCrashes{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
  result.was_stopped = WIFSIGNALED(status) && std::ranges::count(kCrashes, WTERMSIG(status)) == 0;

  lseek(output_file.number(), 0, SEEK_SET);
  while (output_file.read_more(result.output)) continue;
  return result;
}

}  // namespace gcnsim::frontend
