#include "frontend/runtime/program_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "frontend/arguments/assignments.h"
#include "frontend/runtime/session/reachable.h"
#include "frontend/support/binary.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {
namespace {

// Many programs overrun a buffer slightly, and work because every driver pads it.
constexpr std::uint64_t kDriverPaddingBytes = 256;

// Adds to a fault the arguments that point to the buffer it names, since a program's buffers have only numbers.
Fault with_arguments(const Fault& fault, const LaunchRecord& record, const isa::AddressSpace& memory) {
  std::string message = fault.what();
  const Kernel& kernel = record.build.kernel;
  for (std::size_t position = 0; position < record.call.arguments.size(); ++position) {
    const std::string& bytes = record.call.arguments[position].bytes;
    if (kernel.parameters[position].kind != KernelParameter::Kind::kBuffer || bytes.empty()) continue;
    const isa::Buffer* buffer = memory.buffer_near(read_at<isa::Address>(bytes, 0));
    if (buffer != nullptr && buffer->holds(read_at<isa::Address>(bytes, 0), 0) &&
        contains(fault.what(), buffer->name() + " ("))
      message += fmt::format("\nargument '{}' is in {}", parameter_label(kernel, position), buffer->name());
  }
  return fault.reworded(message);
}

void print_for_kernel(std::string_view text) {
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

ProgramLaunch::ProgramLaunch(Runtime& runtime, LaunchRecord record, Runtime::Warn warn, const Share& share)
    : runtime_(runtime),
      record_(std::move(record)),
      warn_(std::move(warn)),
      options_(runtime.settings().run),
      launch_(runtime.gpu_, record_.build, runtime.load(*record_.program, record_.build.programs_object()),
              record_.call),
      entry_(runtime.session().begin(record_)) {
  options_.padding = kDriverPaddingBytes;
  options_.priority = share.priority;
  options_.cus = share.cus;
  if (runtime.settings().check) check(share.may_overlap || runtime.agenda().is_busy());
}

void ProgramLaunch::check(bool may_have_company) try {
  runtime_.memory().forgive_overruns(kDriverPaddingBytes);
  const std::optional<sim::CheckReport> report =
      may_have_company ? launch_.check_among_others(options_, warn_) : launch_.check(options_);
  if (report && !report->findings.empty()) warn_(report->text());
} catch (const Fault&) {
  std::rethrow_exception(fail(std::current_exception()));
}

double ProgramLaunch::run() try {
  const KernelLaunch::Outcome outcome = options_.mode == sim::Mode::kSampled ? sample() : launch_.run(options_);
  finish(outcome);
  return runtime_.hardware().launch_seconds(outcome.statistics.cycles);
} catch (const Fault&) {
  std::rethrow_exception(fail(std::current_exception()));
}

std::vector<ProgramLaunch::Reach> ProgramLaunch::reach() const {
  std::vector<Reach> reach;
  if (record_.memory != nullptr)
    for (const auto& [address, buffer] : runtime_.buffers_) reach.push_back({buffer, 0, buffer->size()});
  for (const KernelArgument& argument : record_.call.arguments)
    if (argument.buffer != nullptr) reach.push_back({argument.buffer.get(), argument.offset, argument.size});
  return reach;
}

KernelLaunch::Outcome ProgramLaunch::sample() {
  sim::RunOptions options = options_;
  const std::vector<Reach> reached = reach();
  for (const auto& [buffer, offset, size] : reached)
    if (buffer->incomplete().meets(offset, size)) options.incomplete_buffers.push_back(buffer->address());
  KernelLaunch::Outcome outcome = launch_.run(options);
  // What is computed from incomplete results is incomplete too.
  const bool may_read_incomplete =
      record_.memory == nullptr ? !options.incomplete_buffers.empty()
                                : std::ranges::any_of(reachable_buffers(record_), [&](const isa::Buffer* buffer) {
                                    return std::ranges::count(options.incomplete_buffers, buffer->address()) != 0;
                                  });
  if (!outcome.statistics.is_estimate() && !may_read_incomplete) return outcome;
  for (const auto& [buffer, offset, size] : reached)
    if (std::ranges::count(runtime_.gpu_.written_buffers(), buffer->address()) != 0)
      buffer->incomplete().insert(offset, size);
  return outcome;
}

std::size_t ProgramLaunch::join(sim::Overlap& overlap, sim::Cycle start) {
  return launch_.join(overlap, options_, start);
}

void ProgramLaunch::finish(const sim::Overlap::Ended& ended, bool do_others_run) {
  using enum Hostcalls::Waves;
  finish({ended.statistics, launch_.take_printed_text(do_others_run ? kRunning : kEnded), ended.first_overrun});
}

void ProgramLaunch::finish(const KernelLaunch::Outcome& outcome) {
  runtime_.session().end(record_, std::move(entry_), outcome);
  print_for_kernel(outcome.printed_text);
  if (!outcome.first_overrun.empty())
    warn_(fmt::format("in kernel '{}': {}", record_.build.kernel.name, outcome.first_overrun));
}

std::exception_ptr ProgramLaunch::fail(const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const Fault& fault) {
  try {
    print_for_kernel(launch_.take_printed_text());
  } catch (const Fault&) {  // NOLINT(bugprone-empty-catch): the text cannot be read, which matters less
  }
  const Fault explained = with_arguments(fault, record_, runtime_.memory());
  runtime_.session().end(record_, std::move(entry_), explained);
  return std::make_exception_ptr(explained);
} catch (const std::exception&) {
  return failure;
}

std::exception_ptr ProgramLaunch::abandon_for(const ProgramLaunch& culprit) {
  return fail(
      std::make_exception_ptr(Fault(fmt::format("kernel '{}' was stopped, because kernel '{}' failed beside it",
                                                record_.build.kernel.name, culprit.record_.build.kernel.name))));
}

}  // namespace gcnsim::frontend
