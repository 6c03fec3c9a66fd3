#include "frontend/runtime/session/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/arguments/assignments.h"
#include "frontend/arguments/literals.h"
#include "frontend/arguments/npy.h"
#include "frontend/options/launch_file.h"
#include "frontend/runtime/runtime.h"
#include "frontend/support/binary.h"
#include "frontend/support/files.h"

namespace gcnsim::frontend {

namespace {

class SnapshotTaker {
 public:
  explicit SnapshotTaker(const LaunchRecord& launch) : launch_(launch), kernel_(launch.build.kernel) {
    launch.program->module()->complete_types(kernel_, {});
  }

  Snapshot take(const SessionSettings& settings) {
    const PortableSource& source = launch_.program->source();
    spec_.compile.file = attach(Snapshot::kSources, source.extension, {.body = source.text});
    spec_.compile.kernel = kernel_.name;
    spec_.compile.build_options = source.options;
    spec_.compile.compiler = settings.compiler;
    if (extension_of(settings.device_name) == ".toml") {
      spec_.run.device = attach(Snapshot::kDevices, ".toml", {.head = to_toml(settings.device)});
    } else {
      spec_.run.device = settings.device_name;
      spec_.run.settings = settings.device_settings;
    }
    spec_.launch.global = launch_.call.grid.global;
    spec_.launch.local = launch_.call.grid.local;
    spec_.launch.offset = launch_.call.grid.offset;
    spec_.launch.dimensions = launch_.call.grid.dimensions;
    for (std::size_t position = 0; position < launch_.call.arguments.size(); ++position)
      spec_.launch.args.push_back({parameter_label(kernel_, position), argument_text(position)});
    return {launch_file_text(spec_), std::move(files_)};
  }

 private:
  std::string attach(std::string_view folder, std::string_view extension, Snapshot::File file) {
    std::string path = fmt::format("{}/{}{}", folder, Hash().add(file.head).add(file.body).hex(), extension);
    files_.emplace(path, std::move(file));
    return path;
  }

  std::string argument_text(std::size_t position) {
    const KernelArgument& argument = launch_.call.arguments[position];
    const KernelParameter& parameter = kernel_.parameters[position];
    if (parameter.kind == KernelParameter::Kind::kValue) return value_text(argument.bytes, parameter.type);
    if (parameter.kind == KernelParameter::Kind::kLocal) return fmt::format("local[{}]", argument.local_bytes);
    if (argument.buffer == nullptr) return "null";

    const std::span<const std::byte> allocation = argument.buffer->bytes(0, argument.buffer->size());
    const std::vector<std::size_t> users = users_of(allocation);
    const bool is_whole = argument.size == allocation.size();
    if (is_whole && users.size() == 1) return contents_text(allocation, users);
    const std::string name = parameter_label(kernel_, users.front()) + "_buffer";
    if (position == users.front()) spec_.launch.buffers.push_back({name, contents_text(allocation, users)});
    return is_whole ? '@' + name : fmt::format("@{}[{}:{}]", name, argument.offset, argument.offset + argument.size);
  }

  // The positions of the arguments that point into it. Two buffers may lie over the same host memory.
  std::vector<std::size_t> users_of(std::span<const std::byte> allocation) const {
    std::vector<std::size_t> users;
    for (std::size_t position = 0; position < kernel_.parameters.size(); ++position) {
      const DeviceBuffer* buffer = launch_.call.arguments[position].buffer.get();
      if (buffer != nullptr && buffer->size() == allocation.size() && buffer->bytes(0, 1).data() == allocation.data())
        users.push_back(position);
    }
    return users;
  }

  // The type that all of a buffer's users see in it, or else bytes.
  ScalarType element_type(std::uint64_t bytes, const std::vector<std::size_t>& users) const {
    const auto seen_by = [&](std::size_t position) {
      const std::optional<ValueType>& pointee = kernel_.parameters[position].type;
      return pointee ? pointee->common_scalar().value_or(kRawByte) : kRawByte;
    };
    const ScalarType type = seen_by(users.front());
    const bool is_agreed = std::ranges::all_of(users, [&](std::size_t user) { return seen_by(user) == type; });
    return is_agreed && bytes % type.bytes == 0 ? type : kRawByte;
  }

  std::string contents_text(std::span<const std::byte> allocation, const std::vector<std::size_t>& users) {
    const ScalarType type = element_type(allocation.size(), users);
    const std::uint64_t count = allocation.size() / type.bytes;
    const std::string_view contents = as_text(allocation);
    if (contents.find_first_not_of('\0') == contents.npos) return fmt::format("{}[{}]:0", type.name(), count);
    return attach(Snapshot::kData, ".npy", {npy_header({.scalar = type, .shape = {count}}), contents});
  }

  const LaunchRecord& launch_;
  Kernel kernel_;  // with the types behind typedefs and structs
  Request spec_;
  std::map<std::filesystem::path, Snapshot::File> files_;
};

}  // namespace

void Snapshot::detach() {
  for (auto& [path, file] : files) file.head += std::exchange(file.body, {});
}

Snapshot take_snapshot(const LaunchRecord& launch, const SessionSettings& settings) {
  return SnapshotTaker(launch).take(settings);
}

}  // namespace gcnsim::frontend
