#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <map>
#include <stdexcept>

#include "isa/host/numbers.h"
#include "tests/isa/memory/plain_model.h"

namespace gcnsim::test {
namespace {

bool remove_word(std::string& name, const std::string& word) {
  const std::size_t at = name.find(word);
  if (at != std::string::npos) name.erase(at, word.size());
  return at != std::string::npos;
}

std::optional<PlainOperation> plain_transfer(std::string name) {
  PlainOperation operation{};
  if (remove_word(name, "load_") || remove_word(name, "read_")) {
    operation.intent = isa::Intent::kLoad;
  } else if (remove_word(name, "store_") || remove_word(name, "write_")) {
    operation.intent = isa::Intent::kStore;
  } else {
    return {};
  }
  if (remove_word(name, "_d16")) operation.half_shift = remove_word(name, "_hi") ? 16 : 0;
  const std::map<std::string, int> sizes{
      {"byte", 1},  {"ubyte", 1},   {"sbyte", 1},    {"short", 2},    {"ushort", 2},   {"sshort", 2},
      {"dword", 4}, {"dwordx2", 8}, {"dwordx3", 12}, {"dwordx4", 16}, {"dwordx8", 32}, {"dwordx16", 64},
      {"b8", 1},    {"u8", 1},      {"i8", 1},       {"b16", 2},      {"u16", 2},      {"i16", 2},
      {"b32", 4},   {"b64", 8},     {"b96", 12},     {"b128", 16}};
  if (!sizes.contains(name)) return {};
  operation.bytes = sizes.at(name);
  operation.sign_extends = name == "sbyte" || name == "sshort" || name.starts_with("i");
  return operation;
}

std::optional<PlainOperation> plain_lds_atomic(std::string name) {
  PlainOperation operation{.intent = isa::Intent::kAtomic, .bytes = name.ends_with("64") ? 8 : 4};
  operation.returns = remove_word(name, "_rtn");
  if (name.starts_with("pk_add_")) {
    operation.atomic = name;
    return operation;
  }
  const std::map<std::string, std::string> names{
      {"add_u", "add"},     {"sub_u", "sub"},     {"rsub_u", "rsub"},
      {"inc_u", "inc"},     {"dec_u", "dec"},     {"min_i", "smin"},
      {"max_i", "smax"},    {"min_u", "umin"},    {"max_u", "umax"},
      {"and_b", "and"},     {"or_b", "or"},       {"xor_b", "xor"},
      {"mskor_b", "mskor"}, {"cmpst_b", "cmpst"}, {"cmpst_f", "fcmpst"},
      {"min_f", "fmin"},    {"max_f", "fmax"},    {"add_f", "fadd"},
      {"wrxchg_b", "swap"}, {"wrap_b", "wrap"},   {"condxchg32_b", "condxchg"}};
  const auto found = names.find(name.substr(0, name.size() - 2));
  if (found == names.end()) return {};
  operation.atomic = found->second;
  return operation;
}

double as_real(std::uint64_t bits, int bytes) {
  return bytes == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

// A NaN loses, and -0 is less than +0.
std::uint64_t float_extreme(bool minimum, std::uint64_t old, std::uint64_t data, int bytes) {
  const double a = as_real(old, bytes);
  const double b = as_real(data, bytes);
  if (std::isnan(b)) return old;
  if (std::isnan(a)) return data;
  const bool old_is_less = a == b ? std::signbit(a) : a < b;
  return old_is_less == minimum ? old : data;
}

std::uint64_t float_sum(std::uint64_t old, std::uint64_t data, int bytes, bool flushes) {
  if (bytes == 8) return std::bit_cast<std::uint64_t>(as_real(old, 8) + as_real(data, 8));
  const auto flushed = [=](double value) {
    return flushes && std::abs(value) < 0x1p-126 ? std::copysign(0.0, value) : value;
  };
  return std::bit_cast<std::uint32_t>(
      static_cast<float>(flushed(flushed(as_real(old, 4)) + flushed(as_real(data, 4)))));
}

std::uint64_t half_sum(bool brain_float, std::uint16_t old, std::uint16_t data) {
  if (!brain_float) {
    const auto wide = [](std::uint16_t bits) { return static_cast<double>(std::bit_cast<isa::Float16>(bits)); };
    return std::bit_cast<std::uint16_t>(static_cast<isa::Float16>(wide(old) + wide(data)));
  }
  double sum = as_real(std::uint64_t{old} << 16, 4) + as_real(std::uint64_t{data} << 16, 4);
  if (std::isnormal(sum)) {
    const double step = std::ldexp(1.0, std::ilogb(sum) - 7);
    sum = std::nearbyint(sum / step) * step;
  }
  return std::bit_cast<std::uint32_t>(static_cast<float>(sum)) >> 16;
}

std::uint64_t exchange_marked_dwords(std::uint64_t old, std::uint64_t data) {
  auto dwords = std::bit_cast<std::array<std::uint32_t, 2>>(old);
  for (int i = 0; i < 2; ++i) {
    const auto offered = static_cast<std::uint32_t>(data >> 32 * i);
    if (offered >= 0x80000000) dwords.at(i) = offered - 0x80000000;
  }
  return std::bit_cast<std::uint64_t>(dwords);
}

}  // namespace

std::string register_range(char file, int first, int bytes) {
  return bytes <= 4 ? fmt::format("{}{}", file, first) : fmt::format("{}[{}:{}]", file, first, first + bytes / 4 - 1);
}

std::optional<PlainOperation> plain_operation(const std::string& name) {
  std::string rest = name;
  if (remove_word(rest, "atomic_")) {
    const int bytes = remove_word(rest, "_x2") || rest.ends_with("_f64") ? 8 : 4;
    if (rest == "add_f32" || rest == "add_f64") rest = "fadd";
    return PlainOperation{.intent = isa::Intent::kAtomic, .bytes = bytes, .atomic = rest};
  }
  const std::optional<PlainOperation> transfer = plain_transfer(name);
  return transfer ? transfer : plain_lds_atomic(name);
}

int PlainOperation::arguments() const {
  return atomic.find("cmp") != std::string::npos || atomic == "mskor" || atomic == "wrap" ? 2 : 1;
}

std::uint64_t PlainOperation::combine(std::uint64_t old, std::uint64_t data, std::uint64_t second) const {
  const std::uint64_t sign = std::uint64_t{1} << (8 * bytes - 1);
  if (atomic == "swap") return data;
  if (atomic == "add") return old + data;
  if (atomic == "sub") return old - data;
  if (atomic == "rsub") return data - old;
  if (atomic == "inc") return old < data ? old + 1 : 0;
  if (atomic == "dec") return old != 0 && old <= data ? old - 1 : data;
  if (atomic == "smin") return (old ^ sign) < (data ^ sign) ? old : data;
  if (atomic == "smax") return (old ^ sign) > (data ^ sign) ? old : data;
  if (atomic == "umin") return old < data ? old : data;
  if (atomic == "umax") return old > data ? old : data;
  if (atomic == "and") return old & data;
  if (atomic == "or") return old | data;
  if (atomic == "xor") return old ^ data;
  if (atomic == "mskor") return (old - (old & data)) | second;
  if (atomic == "wrap") return old < data ? old + second : old - data;
  if (atomic == "cmpswap") return old != second ? old : data;
  if (atomic == "cmpst") return old != data ? old : second;
  if (atomic == "fcmpswap") return as_real(old, bytes) != as_real(second, bytes) ? old : data;
  if (atomic == "fcmpst") return as_real(old, bytes) != as_real(data, bytes) ? old : second;
  if (atomic == "fmin" || atomic == "fmax") return float_extreme(atomic == "fmin", old, data, bytes);
  if (atomic == "fadd") return float_sum(old, data, bytes, flushes);
  if (atomic == "min_f64" || atomic == "max_f64") {
    constexpr std::uint64_t kQuiet = 1ULL << 51;
    if (std::isnan(as_real(old, 8)) && (old & kQuiet) == 0) return old + kQuiet;
    if (std::isnan(as_real(data, 8)) && (data & kQuiet) == 0) return data + kQuiet;
    return float_extreme(atomic == "min_f64", old, data, 8);
  }
  if (atomic.starts_with("pk_add_")) {
    const bool brain_float = atomic.ends_with("bf16");
    return half_sum(brain_float, old, data) | half_sum(brain_float, old >> 16, data >> 16) << 16;
  }
  if (atomic == "condxchg") return exchange_marked_dwords(old, data);
  throw std::invalid_argument("the model has no atomic called " + atomic);
}

}  // namespace gcnsim::test
