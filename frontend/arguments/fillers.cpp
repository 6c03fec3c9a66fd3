#include "frontend/arguments/fillers.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <type_traits>

#include "isa/host/float_mode.h"
#include "isa/host/numbers.h"
#include "isa/host/path.h"

namespace gcnsim::frontend {

namespace {

// Multiplications by odd numbers and xor-shifts, each of which can be undone, so no value is favoured.
// The multipliers are MurmurHash3's.
constexpr std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  return bits ^ bits >> 16;
}

// In [0, 1), with no more bits than the type holds exactly.
template <typename Float>
Float fraction_from(std::uint32_t bits) {
  constexpr int kBits = sizeof(Float) == 2 ? 11 : 24;
  return static_cast<Float>(static_cast<float>(static_cast<std::int32_t>(bits >> (32 - kBits))) / (1 << kBits));
}

struct RandomValues {
  std::uint32_t key;

  std::uint32_t bits(std::uint64_t index) const { return scramble(static_cast<std::uint32_t>(index) + key); }

  template <typename T>
  T at(ScalarType type, std::uint64_t index) const {
    if constexpr (std::is_integral_v<T>) {
      const bool is_char = type == ScalarType{ScalarType::Kind::kSigned, 1};
      return static_cast<T>(bits(index) & (type.kind == ScalarType::Kind::kBool ? 1 : is_char ? 127 : 255));
    } else {
      return fraction_from<T>(bits(index));
    }
  }
};

struct RangedValues {
  RandomValues random;
  ValueRange range;

  template <typename T>
  T at(ScalarType /*type*/, std::uint64_t index) const {
    const double width = range.high - range.low;
    if constexpr (std::is_integral_v<T>) {
      const auto step = static_cast<std::uint64_t>(width * random.bits(index) * 0x1p-32);
      return static_cast<T>(static_cast<std::int64_t>(range.low) + step);
    } else {
      const auto value = static_cast<T>(range.low + width * fraction_from<T>(random.bits(index)));
      return value < range.high ? value : static_cast<T>(range.low);
    }
  }
};

struct UnlikeValues {
  RandomValues random;
  std::uint32_t variant;

  template <typename T>
  T at(ScalarType type, std::uint64_t index) const {
    if constexpr (std::is_integral_v<T>) {
      if (variant == kUnlikeVariants - 1) return 0;
      const std::uint32_t bits = scramble(random.bits(index));
      const std::uint64_t any = std::uint64_t{scramble(bits)} << 32 | scramble(~bits);
      const std::uint64_t value = (bits & 1) == variant ? any : -std::uint64_t{bits >> 1 & 1};
      return static_cast<T>(type.kind == ScalarType::Kind::kBool ? value & 1 : value);
    } else {
      return random.at<T>(type, index);
    }
  }
};

struct CountingValues {
  template <typename T>
  T at(ScalarType /*type*/, std::uint64_t index) const {
    return static_cast<T>(static_cast<std::int64_t>(index));
  }
};

// Calls `visit` with a zero of the host's type for this scalar. All integers are unsigned: only their bits matter.
template <typename Visitor>
auto with_host_type(ScalarType type, Visitor&& visit) {
  switch (type.bytes) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return type.is_float() ? visit(isa::Float16{}) : visit(std::uint16_t{});
    case 4:
      return type.is_float() ? visit(float{}) : visit(std::uint32_t{});
    default:
      return type.is_float() ? visit(double{}) : visit(std::uint64_t{});
  }
}

// Takes its arguments by value. References could alias the bytes that it stores, which would stop vectorisation.
template <typename T, typename Values>
void fill_with(ScalarType type, Values values, std::uint64_t first, std::span<std::byte> bytes) {
  for (std::size_t i = 0; i < bytes.size() / sizeof(T); ++i) {
    const T value = values.template at<T>(type, first + i);
    std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
  }
}

template <typename Values>
void fill_scalars(ScalarType type, Values values, std::uint64_t offset, std::span<std::byte> bytes) {
  with_host_type(type, [&]<typename T>(T) {
    static const auto kFill =
        isa::kOnEachPath<fill_with<T, Values>, ScalarType, Values, std::uint64_t, std::span<std::byte>>.on(
            isa::best_host_path());
    kFill(type, values, offset / sizeof(T), bytes);
  });
}

template <typename Values>
void fill_structs(const ValueType& type, Values values, std::uint64_t offset, std::span<std::byte> bytes) {
  std::ranges::fill(bytes, std::byte{});
  for (std::uint64_t element = offset / type.bytes; element * type.bytes < offset + bytes.size(); ++element) {
    std::uint64_t index = element * type.fields.size();
    for (const ValueType::Field& field : type.fields) {
      std::array<std::byte, 8> value{};
      fill_scalars(field.type, values, index++ * field.type.bytes, std::span(value).first(field.type.bytes));
      // The first and last elements may lie partly outside the range being filled.
      const std::uint64_t start = element * type.bytes + field.offset - offset;
      for (std::size_t i = 0; i < field.type.bytes; ++i)
        if (start + i < bytes.size()) bytes[start + i] = value[i];
    }
  }
}

template <typename Values>
isa::Filler filler_of(const ValueType& type, Values values) {
  return [type, values, scalar = type.common_scalar()](std::uint64_t offset, std::span<std::byte> bytes) {
    const isa::HostFloatMode nearest_even;  // in place of the kernel's rounding and flushing
    if (scalar)
      fill_scalars(*scalar, values, offset, bytes);
    else
      fill_structs(type, values, offset, bytes);
  };
}

}  // namespace

isa::Filler random_filler(const ValueType& element, std::uint32_t seed, std::optional<ValueRange> range) {
  const RandomValues random{scramble(seed + 1)};
  return range ? filler_of(element, RangedValues{random, *range}) : filler_of(element, random);
}

isa::Filler unlike_filler(const ValueType& element, std::uint32_t seed, int variant) {
  return filler_of(element, UnlikeValues{{scramble(seed + 1)}, static_cast<std::uint32_t>(variant)});
}

isa::Filler iota_filler(const ValueType& element) { return filler_of(element, CountingValues{}); }

isa::Filler behind_lead(isa::Filler filler, std::uint64_t lead) {
  if (!filler || lead == 0) return filler;
  return [filler = std::move(filler), lead](std::uint64_t offset, std::span<std::byte> bytes) {
    if (offset < lead) {
      const std::size_t before = std::min<std::uint64_t>(bytes.size(), lead - offset);
      filler(offset + isa::AddressSpace::kMaxBufferBytes - lead, bytes.first(before));
      offset += before;
      bytes = bytes.subspan(before);
    }
    if (!bytes.empty()) filler(offset - lead, bytes);
  };
}

void fill_or_clear(const isa::Filler& filler, std::uint64_t offset, std::span<std::byte> bytes) {
  if (filler)
    filler(offset, bytes);
  else
    std::ranges::fill(bytes, std::byte{});
}

isa::Filler repeating_filler(std::string pattern) {
  constexpr std::size_t kLeastCopyBytes = 1024;
  if (pattern.find_first_not_of('\0') == pattern.npos) return {};
  while (pattern.size() < kLeastCopyBytes) pattern += pattern;
  return [shared = std::make_shared<const std::string>(std::move(pattern))](std::uint64_t offset,
                                                                            std::span<std::byte> bytes) {
    for (std::size_t start = offset % shared->size(); !bytes.empty(); start = 0) {
      const std::size_t count = std::min(bytes.size(), shared->size() - start);
      std::memcpy(bytes.data(), shared->data() + start, count);
      bytes = bytes.subspan(count);
    }
  };
}

}  // namespace gcnsim::frontend
