#include "frontend/launch/pointer_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "frontend/arguments/fillers.h"
#include "frontend/arguments/type_match.h"
#include "frontend/support/binary.h"
#include "frontend/support/suggestion.h"

namespace gcnsim::frontend {

namespace {

// A buffer, not yet filled, for a list of values. Where they are not all of one type, it holds raw bytes.
BufferValue listed_buffer(std::uint64_t bytes, const std::optional<ValueType>& element, Placement placement) {
  ScalarType scalar = element ? element->common_scalar().value_or(kRawByte) : kRawByte;
  if (bytes % scalar.bytes != 0) scalar = kRawByte;
  return {{.scalar = scalar, .shape = {bytes / scalar.bytes}}, bytes, {}, placement};
}

// Takes the placement off the end of a list.
Placement take_placement(Assignment& list) {
  const PlacedText placed = explaining(list, [&] { return split_placement(list.value); });
  list.value.resize(placed.contents.data() - list.value.data() + placed.contents.size());
  return placed.placement;
}

void require_no_address(const Placement& placement) {
  if (placement.address != 0) throw InputError("only a --buffer can be given an address");
}

bool start_alike(const BufferValue& one, const BufferValue& other) {
  if (one.bytes != other.bytes) return false;
  constexpr std::uint64_t kPartBytes = 1 << 20;
  std::vector<std::byte> ones;
  std::vector<std::byte> others;
  for (std::uint64_t offset = 0; offset < one.bytes && ones == others; offset += kPartBytes) {
    ones.resize(std::min(kPartBytes, *one.bytes - offset));
    others.resize(ones.size());
    fill_or_clear(one.filler, offset, ones);
    fill_or_clear(other.filler, offset, others);
  }
  return ones == others;
}

}  // namespace

PointerBinder::PointerBinder(LaunchBuffers& buffers, Dialect dialect, std::span<const Assignment> shared_buffers,
                             std::span<const Assignment> args, EarlierLaunches earlier)
    : buffers_(buffers), dialect_(dialect), generated_(buffers) {
  for (const LaunchBuffers* launch : earlier)
    for (const LaunchBuffer& buffer : launch->all())
      if (buffer.role == LaunchBuffer::Role::kShared) earlier_.push_back(buffer);
  // Of two with one name, the later wins.
  std::vector<std::pair<isa::Address, const Assignment*>> latest;
  std::set<std::string_view> names;
  for (const Assignment& shared : std::views::reverse(shared_buffers)) {
    if (!names.insert(shared.name).second) continue;
    const isa::Address address = explaining(shared, [&] { return split_placement(shared.value).placement.address; });
    latest.emplace_back(address != 0 ? address : UINT64_MAX, &shared);
  }
  // Those with an address come first, so that no other takes their place.
  std::ranges::stable_sort(latest, {}, [](const auto& entry) { return entry.first; });
  for (const Assignment* shared : std::views::values(latest)) allocate_shared(*shared, args);
}

void PointerBinder::allocate_shared(const Assignment& shared, std::span<const Assignment> args) {
  Shared& entry = shared_[shared.name];
  LaunchBuffer buffer{.label = shared.name, .role = LaunchBuffer::Role::kShared, .input = shared.input.data()};
  if (describes_list(shared.value)) {
    Given& list = entry.list.emplace(Given{shared.name, shared});
    const Placement placement = take_placement(*list.whole);
    const std::optional<ValueType> element =
        describes_table(shared.value) ? std::optional(ValueType::pointer_to({})) : std::nullopt;
    buffer.value = listed_buffer(draft_value(list, {{element, dialect_}}).bytes.size(), element, placement);
    for (const Assignment& arg : args)
      if (lies_within(arg.name, shared.name)) list.add(arg, arg.name.substr(shared.name.size()));
  }
  explaining(shared, [&] {
    if (!entry.list) buffer.value = read_buffer(shared, {.dialect = dialect_}, seed_for(shared.name));
    if (!buffer.value.bytes) throw InputError("a shared buffer needs a size");
    generated_.complete(buffer, seed_for(shared.name), false);
    entry.buffer = &place_shared(std::move(buffer));
  });
}

// Launches that were captured from one program name its buffers by their addresses.
LaunchBuffer& PointerBinder::place_shared(LaunchBuffer buffer) {
  const isa::Address address = buffer.value.placement.address;
  const auto taken = std::ranges::find(earlier_, address, &LaunchBuffer::allocation);
  if (taken == earlier_.end()) return buffers_.allocate(std::move(buffer));
  if (!start_alike(taken->value, buffer.value))
    throw InputError(fmt::format("an earlier launch has '{}' at that address, with other contents", taken->label));
  LaunchBuffer same = *taken;
  same.label = buffer.label;
  return buffers_.add(std::move(same));
}

PointerBinder::Shared& PointerBinder::find_shared(const std::string& name) {
  if (const auto own = shared_.find(name); own != shared_.end()) return own->second;
  if (const auto lent = std::ranges::find(earlier_, name, &LaunchBuffer::label); lent != earlier_.end()) {
    borrows_ = true;
    return shared_[name] = {&*lent};
  }
  const auto keys = std::views::keys(shared_);
  const std::vector<std::string> names(keys.begin(), keys.end());
  throw InputError(fmt::format("no buffer has that name; add --buffer {}=VALUE{}", name, suggestion(name, names)));
}

void PointerBinder::bind_list(Shared& shared, const std::optional<ValueType>& element) {
  const Given list = *std::exchange(shared.list, std::nullopt);
  ValueDraft draft = draft_value(list, {{element, dialect_}});
  if (draft.bytes.size() != shared.buffer->room)
    throw InputError(fmt::format("'{}' holds {} bytes, but as the kernel's elements its values take {}", list.label,
                                 shared.buffer->room, draft.bytes.size()));
  buffers_.set_contents(*shared.buffer, repeating_filler(bind(std::move(draft))));
}

void PointerBinder::bind_remaining() {
  for (Shared& shared : std::views::values(shared_))
    if (shared.list)
      bind_list(shared,
                describes_table(shared.list->whole->value) ? std::optional(ValueType::pointer_to({})) : std::nullopt);
}

std::string PointerBinder::bind(ValueDraft draft) {
  for (const auto& [offset, pointee, given] : draft.pointers) {
    const isa::Address address = bind(given, pointee ? *pointee : Pointee{}, seed_for(given.label));
    draft.bytes.replace(offset, sizeof address, bytes_of(address));
  }
  return std::move(draft.bytes);
}

isa::Address PointerBinder::bind(const Given& given, const Pointee& pointee, std::uint32_t seed) {
  const bool is_left_out = !given.whole || given.whole->value == kMadeUpPointer;
  if (!given.members.empty() || (!is_left_out && describes_list(given.whole->value)))
    return bind_elements(is_left_out ? Given{given.label, std::nullopt, given.members} : given, pointee);

  if (is_left_out) {
    if (pointee.kind != Pointee::Kind::kData)
      throw InputError(fmt::format(
          "gcnsim cannot make up '{0}', which {1}\nIf the kernel does not use it, add --arg {0}=null", given.label,
          pointee.kind == Pointee::Kind::kCode ? "points to a function"
                                               : "links structs to each other; point it at a --buffer, as in @NAME"));
    made_up_.push_back({given.label, pointee.type && pointee.type->holds_pointers()});
    const Assignment arg{given.label, std::string(kMadeUpBuffer)};
    return explaining(arg, [&] { return bind_buffer(given.label, arg, pointee, seed, true); });
  }
  const Assignment& arg = *given.whole;
  return explaining(arg, [&]() -> isa::Address {
    if (arg.value == "null") return 0;
    if (describes_address(arg.value)) return parse_address(arg.value);
    if (describes_reference(arg.value)) return bind_view(given.label, parse_reference(arg.value), pointee);
    return bind_buffer(given.label, arg, pointee, seed, false);
  });
}

isa::Address PointerBinder::bind_buffer(const std::string& label, const Assignment& arg, const Pointee& pointee,
                                        std::uint32_t seed, bool is_made_up) {
  LaunchBuffer buffer{
      .label = label, .value = read_buffer(arg, {pointee.type, dialect_}, seed), .input = arg.input.data()};
  require_no_address(buffer.value.placement);
  require_matching_type(buffer.value.format, pointee.type);
  generated_.complete(buffer, seed, is_made_up);
  return buffers_.allocate(std::move(buffer)).address;
}

// Makes a buffer of the values that are listed, or of one struct whose members are named.
isa::Address PointerBinder::bind_elements(Given given, const Pointee& pointee) {
  Placement placement;
  if (given.whole) {
    if (!describes_list(given.whole->value))
      explaining(given.members.front(), [&] {
        throw InputError(fmt::format("'{}' is given as a buffer, whose elements have no names", given.label));
      });
    placement = take_placement(*given.whole);
    explaining(*given.whole, [&] { require_no_address(placement); });
  }
  const std::string bytes = bind(draft_value(given, {{pointee.type, dialect_}}));
  LaunchBuffer buffer{given.label, listed_buffer(bytes.size(), pointee.type, placement)};
  buffer.value.filler = repeating_filler(bytes);
  return buffers_.allocate(std::move(buffer)).address;
}

isa::Address PointerBinder::bind_view(const std::string& label, const BufferReference& reference,
                                      const Pointee& pointee) {
  Shared& found = find_shared(reference.name);
  const LaunchBuffer& shared = *found.buffer;
  const std::uint64_t end = reference.end.value_or(shared.room);
  if (end > shared.room) throw InputError(fmt::format("'{}' holds only {} bytes", reference.name, shared.room));

  const std::uint64_t bytes = end - reference.start;
  ArrayFormat format = shared.value.format;
  if ((reference.start | end) % format.element_bytes() != 0) format = {kRawByte};
  if (bytes != shared.room) format.shape = {bytes / format.element_bytes()};
  require_matching_type(format, pointee.type);
  // A pointer to bytes says nothing of what they hold.
  if (found.list && pointee.type && pointee.type->bytes > 1 && reference.start % pointee.type->bytes == 0)
    bind_list(found, pointee.type);
  return buffers_
      .add({label,
            {format, bytes},
            LaunchBuffer::Role::kView,
            shared.allocation,
            shared.address + reference.start,
            bytes})
      .address;
}

}  // namespace gcnsim::frontend
