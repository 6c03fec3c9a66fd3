#include "frontend/launch/bound_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/arguments/buffer_limits.h"
#include "frontend/arguments/fillers.h"
#include "frontend/arguments/type_match.h"
#include "frontend/code_object/names.h"
#include "frontend/support/binary.h"
#include "frontend/support/suggestion.h"

namespace gcnsim::frontend {

namespace {

// A table may have thousands of entries.
std::string first_names(std::span<const std::string> names) {
  constexpr std::size_t kMostNames = 32;
  const std::string listed = fmt::to_string(fmt::join(names.first(std::min(names.size(), kMostNames)), ", "));
  return names.size() > kMostNames ? fmt::format("{} and {} more", listed, names.size() - kMostNames) : listed;
}

// Whether the text is for what a variable points to, rather than for the variable's own bytes.
bool is_for_pointee(const DeviceVariable& variable, const Assignment& arg) {
  if (!variable.type || !variable.type->holds_pointers() || variable.bytes != sizeof(isa::Address)) return false;
  if (describes_list(arg.value)) return variable.type->fields.front().path.empty();
  if (!describes_buffer(arg.value) || describes_reference(arg.value)) return false;
  if (least_buffer_bytes(arg.value, variable.type->fields.front().pointee->type) != variable.bytes) return true;
  return parse_buffer(arg.value, {variable.type->fields.front().pointee->type}, 0).format.scalar != kRawByte;
}

}  // namespace

std::vector<KernelArgument> local_arguments(const Kernel& kernel, std::span<const Assignment> args) {
  require_values(kernel, args, {KernelParameter::Kind::kLocal});
  std::vector<KernelArgument> arguments(kernel.parameters.size());
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (kernel.parameters[position].kind != KernelParameter::Kind::kLocal) continue;
    const Assignment arg = *given_for(kernel, position, args).whole;
    arguments[position].local_bytes = explaining(arg, [&] { return parse_local(arg.value); });
  }
  return arguments;
}

BoundArguments::BoundArguments(isa::AddressSpace& memory, Kernel kernel, std::span<const DeviceVariable> variables,
                               std::span<const Assignment> args, std::span<const Assignment> shared_buffers,
                               EarlierLaunches earlier)
    : kernel_(std::move(kernel)),
      variables_(variables.begin(), variables.end()),
      args_(args.begin(), args.end()),
      buffers_(memory) {
  std::vector<Assignment> for_shared;
  for (const Assignment& arg : args) {
    if (is_for_kernel(arg.name)) continue;
    require_member_of_list(arg, shared_buffers);
    for_shared.push_back(arg);
  }
  using enum KernelParameter::Kind;
  require_values(kernel_, args, {kValue, kLocal});
  arguments_ = local_arguments(kernel_, args);
  require_buffers_within_limits(args, shared_buffers, kernel_);
  binder_.emplace(buffers_, kernel_.dialect, shared_buffers, for_shared, earlier);
  for (std::size_t position = 0; position < kernel_.parameters.size(); ++position)
    arguments_[position].bytes = bind_parameter(position);
}

bool BoundArguments::is_for_kernel(std::string_view name) const {
  const auto is_meant = [&](const DeviceVariable& variable) { return path_in(variable, name).has_value(); };
  return find_parameter(kernel_, name) || find_parameter(kernel_, root_name(name)) ||
         std::ranges::count_if(variables_, is_meant) == 1;
}

void BoundArguments::require_member_of_list(const Assignment& arg, std::span<const Assignment> shared_buffers) const {
  const auto is_meant = [&](const Assignment& shared) {
    return arg.name != shared.name && lies_within(arg.name, shared.name) && describes_list(shared.value);
  };
  if (std::ranges::any_of(shared_buffers, is_meant)) return;
  std::vector<std::string> names;
  for (std::size_t position = 0; position < kernel_.parameters.size(); ++position)
    names.push_back(parameter_label(kernel_, position));
  for (const DeviceVariable& variable : variables_) names.push_back(variable.name);
  throw InputError(
      with_place(arg.place, fmt::format("kernel '{}' has no parameter or device variable '{}'{}\nIt has: {}",
                                        kernel_.name, arg.name, suggestion(arg.name, names), fmt::join(names, ", "))));
}

std::optional<std::string_view> BoundArguments::path_in(const DeviceVariable& variable, std::string_view name) const {
  // A variable's own name may hold a dot.
  const auto has_whole_name = [&](const DeviceVariable& other) { return answers_to(other.symbol, name); };
  const std::string_view root =
      name == root_name(name) || std::ranges::any_of(variables_, has_whole_name) ? name : root_name(name);
  if (find_parameter(kernel_, root) || !answers_to(variable.symbol, root)) return std::nullopt;
  return name.substr(root.size());
}

std::vector<Note> BoundArguments::notes() const {
  if (made_up().empty()) return {};
  std::vector<std::string> labels;
  for (const MadeUp& buffer : made_up()) labels.push_back(buffer.label);
  return {{Note::Kind::kMadeUpData,
           fmt::format("No data was given for {}, so gcnsim made up seeded values.", first_names(labels))}};
}

std::string BoundArguments::bind_parameter(std::size_t position) {
  const KernelParameter& parameter = kernel_.parameters[position];
  const Given given = given_for(kernel_, position, args_);
  switch (parameter.kind) {
    case KernelParameter::Kind::kUnsupported:
      throw InputError(
          fmt::format("parameter {} of kernel '{}' is an image, sampler, pipe or queue, which gcnsim does not support",
                      given.label, kernel_.name));
    case KernelParameter::Kind::kLocal:
      if (!given.members.empty()) throw InputError(fmt::format("'{}' points to LDS, and has no members", given.label));
      return {};
    case KernelParameter::Kind::kBuffer:
      return bytes_of(binder_->bind(given, {.type = parameter.type}, static_cast<std::uint32_t>(position)));
    case KernelParameter::Kind::kValue:
      break;
  }
  ValueDraft draft = draft_value(given, {.expected = {parameter.type, kernel_.dialect},
                                         .bytes = parameter.bytes,
                                         .looks_count = !kernel_.declares_parameters});
  // An empty struct has a byte in C++, which some compilers do not pass.
  if (parameter.type && parameter.type->fields.empty()) draft.bytes.resize(parameter.bytes);
  if (draft.bytes.size() != parameter.bytes)
    explaining(given.whole.value_or(Assignment{given.label}), [&] {
      throw InputError(
          fmt::format("it makes {} bytes, but the parameter takes {}", draft.bytes.size(), parameter.bytes));
    });
  return binder_->bind(std::move(draft));
}

void BoundArguments::bind_variables(isa::Address code_object) {
  for (const DeviceVariable& variable : variables_) {
    if (variable.bytes == 0) continue;
    const ScalarType fallback{ScalarType::Kind::kUnsigned, variable.bytes % 4 == 0 ? 4U : 1U};
    LaunchBuffer buffer{
        .label = variable.symbol,
        .value = {.format = {variable.type ? variable.type->common_scalar().value_or(fallback) : fallback}},
        .role = LaunchBuffer::Role::kVariable,
        .allocation = code_object,
        .address = code_object + variable.address,
        .room = variable.bytes};
    Given given{variable.name};
    for (const Assignment& arg : args_)
      if (const std::optional<std::string_view> path = path_in(variable, arg.name)) given.add(arg, *path);
    if (given.is_mentioned()) assign_variable(variable, std::move(given), buffer);

    ArrayFormat& format = buffer.value.format;
    if (format.shape.empty() || format.bytes() != variable.bytes)
      format.shape = {variable.bytes / format.element_bytes()};
    buffer.value.bytes = variable.bytes;
    buffer.value.filler =
        repeating_filler(std::string(as_text(buffers_.memory().bytes(buffer.address, variable.bytes))));
    buffers_.add(std::move(buffer));
  }
  binder_->bind_remaining();
}

void BoundArguments::assign_variable(const DeviceVariable& variable, Given given, LaunchBuffer& buffer) {
  const std::span<std::byte> contents = buffers_.memory().bytes(buffer.address, variable.bytes);
  const auto require_fit = [&](std::uint64_t bytes) {
    if (bytes > variable.bytes)
      throw InputError(fmt::format("it makes {} bytes, but the variable holds {}", bytes, variable.bytes));
  };
  if (given.whole) {
    const Assignment arg = *given.whole;
    if (explaining(arg, [&] { return is_for_pointee(variable, arg); })) {
      const Pointee& pointee = *variable.type->fields.front().pointee;
      const isa::Address address = binder_->bind(given, pointee, seed_for(variable.name));
      std::ranges::copy(std::as_bytes(std::span(&address, 1)), contents.begin());
      return;
    }
    if (describes_buffer(arg.value) && !describes_reference(arg.value)) {
      explaining(arg, [&] {
        LaunchBuffer filled{variable.name, read_buffer(arg, {variable.type, kernel_.dialect}, seed_for(variable.name))};
        require_matching_type(filled.value.format, variable.type);
        if (filled.value.placement != Placement{}) throw InputError("a device variable lies with its code");
        filled.value.bytes = filled.value.bytes.value_or(variable.bytes);
        require_fit(*filled.value.bytes);
        binder_->generated().complete(filled, seed_for(variable.name), false);
        fill_or_clear(filled.value.filler, 0, contents.first(*filled.value.bytes));
        buffer.value.format = filled.value.format;
      });
      buffer.input = arg.input.data();
      given.whole.reset();
      if (given.members.empty()) return;
    } else if (const auto named = find_type(arg.value.substr(0, arg.value.find(':')))) {
      buffer.value.format.scalar = *named->common_scalar();
    }
  }
  ValueDraft draft = draft_value(given, {.expected = {variable.type, kernel_.dialect},
                                         .bytes = variable.bytes,
                                         .initial = std::string(as_text(contents)),
                                         .looks_count = !kernel_.declares_parameters});
  if (given.whole) explaining(*given.whole, [&] { require_fit(draft.bytes.size()); });
  const std::string bytes = binder_->bind(std::move(draft));
  std::ranges::copy(std::as_bytes(std::span(bytes)), contents.begin());
}

std::optional<LaunchBuffer> BoundArguments::look_up(std::string_view name) const {
  using enum LaunchBuffer::Role;
  const std::string label = argument_label(kernel_, name);
  const auto& all = buffers_.all();
  // A parameter hides a shared buffer of its name, and both hide a variable.
  const bool is_parameter = find_parameter(kernel_, root_name(label)).has_value();
  const auto labelled = std::ranges::find_if(all, [&](const LaunchBuffer& buffer) {
    return buffer.label == label &&
           (buffer.role == kArgument || buffer.role == kView || (buffer.role == kShared && !is_parameter));
  });
  if (labelled != all.end()) return *labelled;
  if (std::optional<LaunchBuffer> row = binder_->generated().find_row(label)) return row;
  const auto variable = std::ranges::find_if(all, [&](const LaunchBuffer& buffer) {
    return buffer.role == kVariable && !find_parameter(kernel_, name) && answers_to(buffer.label, name);
  });
  return variable != all.end() ? std::optional(*variable) : std::nullopt;
}

LaunchBuffer BoundArguments::find(std::string_view name) const {
  if (std::optional<LaunchBuffer> buffer = look_up(name)) return std::move(*buffer);
  std::vector<std::string> names;
  for (const LaunchBuffer& buffer : buffers_.all())
    if (buffer.role != LaunchBuffer::Role::kPool) names.push_back(buffer.name());
  throw InputError(fmt::format("kernel '{}' has no buffer or device variable '{}'{}\nIt has: {}", kernel_.name, name,
                               suggestion(name, names), first_names(names)));
}

std::span<std::byte> BoundArguments::bytes(std::string_view name, std::size_t count) const {
  const LaunchBuffer buffer = find(name);
  if (count > buffer.room) throw InputError(fmt::format("'{}' holds {} bytes, not {}", name, buffer.room, count));
  return buffers_.memory().bytes(buffer.address, count);
}

void BoundArguments::dump(const Assignment& dump) const {
  const LaunchBuffer buffer = find(dump.name);
  const ArrayFormat format = buffers_.format_of(buffer);
  write_npy(dump.value, format, buffers_.memory().bytes(buffer.address, format.bytes()));
}

void BoundArguments::write_back(const Assignment& array) const {
  // An array that was passed by value has no results, nor has one that a later argument replaced.
  const std::optional<LaunchBuffer> buffer = look_up(array.name);
  if (!buffer || buffer->input != array.input.data()) return;
  buffers_.for_each_written_part(*buffer, [&](std::uint64_t offset, std::span<const std::byte> part) {
    std::ranges::copy(part.first(std::min(part.size(), array.output.size() - offset)), array.output.data() + offset);
  });
}

}  // namespace gcnsim::frontend
