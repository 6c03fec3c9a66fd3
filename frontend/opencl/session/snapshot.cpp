#include "frontend/opencl/session/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/arguments/literals.h"
#include "frontend/arguments/npy.h"
#include "frontend/launch/launch_file.h"
#include "frontend/opencl/program/executable.h"
#include "frontend/support/binary.h"
#include "frontend/support/files.h"

namespace gcnsim::frontend {

namespace {

class SnapshotTaker {
 public:
  explicit SnapshotTaker(const LaunchRecord& launch)
      : launch_(launch), parameters_(launch.program->typed_parameters(*launch.kernel)) {}

  Snapshot take(const SessionSettings& settings) {
    const PortableSource& source = launch_.program->source();
    spec_.file = attach(Snapshot::kSources, source.extension, {.body = source.text});
    spec_.kernel = launch_.kernel->name;
    spec_.build_options = source.options;
    spec_.compiler = settings.compiler;
    if (extension_of(settings.device_name) == ".toml") {
      spec_.device = attach(Snapshot::kDevices, ".toml", {.head = to_toml(settings.device)});
    } else {
      spec_.device = settings.device_name;
      spec_.settings = settings.device_settings;
    }
    spec_.global = launch_.grid.global;
    spec_.local = launch_.grid.local;
    spec_.offset = launch_.grid.offset;
    spec_.dimensions = launch_.grid.dimensions;
    for (std::size_t position = 0; position < launch_.arguments.size(); ++position)
      spec_.args.push_back({parameter_label(*launch_.kernel, position), argument_text(position)});
    return {launch_file_text(spec_), std::move(files_)};
  }

 private:
  std::string attach(std::string_view folder, std::string_view extension, Snapshot::File file) {
    std::string path = fmt::format("{}/{}{}", folder, Hash().add(file.head).add(file.body).hex(), extension);
    files_.emplace(path, std::move(file));
    return path;
  }

  std::string argument_text(std::size_t position) {
    const RecordedArgument& argument = launch_.arguments[position];
    if (const auto* value = std::get_if<RecordedValue>(&argument))
      return value_text(value->bytes, parameters_[position].type);
    if (const auto* local = std::get_if<RecordedLocal>(&argument)) return fmt::format("local[{}]", local->bytes);
    const auto* buffer = std::get_if<RecordedBuffer>(&argument);
    if (buffer == nullptr) return "null";

    const std::vector<std::size_t> users = users_of(buffer->allocation);
    const bool is_whole = buffer->bytes == buffer->allocation.size();
    if (is_whole && users.size() == 1) return contents_text(buffer->allocation, users);
    const std::string name = parameter_label(*launch_.kernel, users.front()) + "_buffer";
    if (position == users.front()) spec_.buffers.push_back({name, contents_text(buffer->allocation, users)});
    return is_whole ? '@' + name : fmt::format("@{}[{}:{}]", name, buffer->offset, buffer->offset + buffer->bytes);
  }

  // The positions of the arguments that point into it.
  std::vector<std::size_t> users_of(std::span<const std::byte> allocation) const {
    std::vector<std::size_t> users;
    for (std::size_t position = 0; position < launch_.arguments.size(); ++position) {
      const auto* buffer = std::get_if<RecordedBuffer>(&launch_.arguments[position]);
      if (buffer != nullptr && buffer->allocation.data() == allocation.data() &&
          buffer->allocation.size() == allocation.size())
        users.push_back(position);
    }
    return users;
  }

  // The type that all of a buffer's users see in it, or else bytes.
  ScalarType element_type(std::uint64_t bytes, const std::vector<std::size_t>& users) const {
    const auto seen_by = [&](std::size_t position) {
      const std::optional<ValueType>& pointee = parameters_[position].type;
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
  const std::vector<KernelParameter>& parameters_;
  LaunchSpec spec_;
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
