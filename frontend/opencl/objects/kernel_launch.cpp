#include "frontend/opencl/objects/kernel_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "frontend/launch/group_size.h"
#include "frontend/launch/launch_rules.h"
#include "frontend/opencl/objects/device.h"
#include "frontend/support/binary.h"

namespace gcnsim::frontend::icd {

namespace {

std::vector<std::shared_ptr<Buffer>> held_buffers(const KernelObject& kernel) {
  std::vector<std::shared_ptr<Buffer>> buffers;
  for (const KernelObject::Argument& argument : kernel.arguments()) {
    require(argument.is_set, CL_INVALID_KERNEL_ARGS);
    if (!argument.is_null && argument.buffer.expired())
      throw Error(CL_INVALID_KERNEL_ARGS,
                  fmt::format("in kernel '{}': the buffer of argument '{}' has been released", kernel.info().name,
                              parameter_label(kernel.code(), buffers.size())));
    buffers.push_back(argument.buffer.lock());
  }
  return buffers;
}

RecordedArgument recorded_buffer(const Buffer* buffer) {
  if (buffer == nullptr) return RecordedNull{};
  const Buffer& whole = buffer->parent() != nullptr ? *buffer->parent() : *buffer;
  return RecordedBuffer{whole.bytes(0, whole.size()), buffer->origin(), buffer->size()};
}

void print(const std::string& text) {
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

KernelLaunch::KernelLaunch(std::shared_ptr<KernelObject> kernel, const Grid& grid)
    : kernel_(std::move(kernel)),
      grid_(grid),
      arguments_(kernel_->arguments()),
      buffers_(held_buffers(*kernel_)),
      build_(kernel_->program().executable().build(kernel_->info().name, group_items(grid.local))),
      lds_(kernel_->lds_layout(build_.kernel)),
      demand_(group_demand(build_.kernel, lds_.bytes, grid.local)) {
  sim::footprint(Device::get().hardware(), demand_);
}

double KernelLaunch::run() const {
  Device& device = Device::get();
  const CodeObject& object = *build_.object;
  Dispatch dispatch(device.memory(), object, kernel_->program().load(object), build_.kernel, grid_, demand_, kernarg());
  // Many programs overrun a buffer slightly, and work because every driver pads it.
  constexpr std::uint64_t kPaddedToBytes = 256;
  device.memory().forgive_overruns(kPaddedToBytes);
  const sim::Statistics statistics = device.session().run(record(), [&] {
    try {
      const SessionSettings& settings = device.session().settings();
      if (settings.check) {
        const sim::CheckReport report = device.gpu().check(dispatch.launch(), settings.run);
        report.require_no_errors();
        if (!report.findings.empty()) kernel_->warn_once(report.text());
      }
      const sim::Statistics result = simulate(dispatch.launch(), settings.run);
      print(dispatch.take_printed_text(object));
      const std::string& overrun = device.memory().first_overrun();
      if (!overrun.empty()) kernel_->warn_once(fmt::format("in kernel '{}': {}", kernel_->info().name, overrun));
      return Session::Outcome{result, overrun};
    } catch (const Fault& fault) {
      throw explained(fault);
    }
  });
  return device.hardware().launch_seconds(statistics.cycles);
}

sim::Statistics KernelLaunch::simulate(const sim::Launch& launch, sim::RunOptions options) const {
  for (const std::shared_ptr<Buffer>& buffer : buffers_) {
    if (buffer != nullptr && buffer->is_incomplete(0, buffer->size()))
      options.incomplete_buffers.push_back(buffer->whole_address());
  }
  sim::Statistics statistics = Device::get().gpu().run(launch, options);
  if (options.mode != sim::Mode::kSampled) return statistics;
  const std::vector<isa::Address>& written = Device::get().gpu().written_buffers();
  const auto is_written = [&](isa::Address buffer) { return std::ranges::count(written, buffer) != 0; };
  // What is computed from incomplete results is incomplete too.
  const bool is_sound = !statistics.is_estimate() && options.incomplete_buffers.empty();
  for (const std::shared_ptr<Buffer>& buffer : buffers_) {
    if (buffer != nullptr && !is_sound && is_written(buffer->whole_address()))
      buffer->set_incomplete(0, buffer->size(), true);
  }
  return statistics;
}

std::string KernelLaunch::kernarg() const {
  std::string kernarg(build_.kernel.kernarg_bytes, '\0');
  for (std::size_t position = 0; position < arguments_.size(); ++position) {
    const KernelParameter& parameter = build_.kernel.parameters[position];
    std::string bytes = arguments_[position].value;
    if (parameter.kind == KernelParameter::Kind::kLocal) bytes = bytes_of(lds_.offsets[position]);
    if (buffers_[position] != nullptr) bytes = bytes_of(buffers_[position]->address());
    kernarg.replace(parameter.offset, bytes.size(), bytes);
  }
  return kernarg;
}

LaunchRecord KernelLaunch::record() const {
  LaunchRecord record{&kernel_->program().executable(), &build_.kernel, grid_, demand_};
  // Only a capture reads the arguments, and a view of a whole buffer takes host memory for all of it.
  if (Device::get().session().settings().capture.folder.empty()) return record;
  for (std::size_t position = 0; position < arguments_.size(); ++position) {
    const KernelParameter::Kind kind = build_.kernel.parameters[position].kind;
    if (kind == KernelParameter::Kind::kValue)
      record.arguments.emplace_back(RecordedValue{arguments_[position].value});
    else if (kind == KernelParameter::Kind::kLocal)
      record.arguments.emplace_back(RecordedLocal{arguments_[position].local_bytes});
    else
      record.arguments.push_back(recorded_buffer(buffers_[position].get()));
  }
  return record;
}

// Buffers have only numbers, so this adds the arguments through which the kernel knows the one that the fault names.
Fault KernelLaunch::explained(const Fault& fault) const {
  std::string message = fault.what();
  for (std::size_t position = 0; position < buffers_.size(); ++position) {
    if (buffers_[position] == nullptr) continue;
    const std::string& name = Device::get().memory().buffer_near(buffers_[position]->address())->name();
    if (message.find(name + " (") != std::string::npos)
      message += fmt::format("\nargument '{}' is in {}", parameter_label(build_.kernel, position), name);
  }
  return Fault(message, fault.lane(), fault.code_offset());
}

}  // namespace gcnsim::frontend::icd
