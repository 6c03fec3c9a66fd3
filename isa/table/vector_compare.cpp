// Comparisons and class tests.

#include <fmt/format.h>

#include "isa/execution/vector/f16.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

// A condition's number has a bit for each outcome that satisfies it: less, equal, greater and unordered.
constexpr std::array<std::string_view, 16> kFloatConditions{"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                                            "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
constexpr std::array<std::string_view, 8> kIntegerConditions{"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};

template <int kCondition, typename T>
bool satisfies(T a, T b) {
  if constexpr (kCondition >= 8) return !satisfies<15 - kCondition>(a, b);
  if constexpr (kCondition == 1) return a < b;
  if constexpr (kCondition == 2) return a == b;
  if constexpr (kCondition == 3) return a <= b;
  if constexpr (kCondition == 4) return a > b;
  if constexpr (kCondition == 5) return (a < b) | (a > b);
  if constexpr (kCondition == 6) return a >= b;
  if constexpr (kCondition == 7) return (a <= b) | (a > b);
  return false;
}

template <int kCondition, typename T>
bool satisfies(Split<T> a, Split<T> b) {
  constexpr int kUnequal = kCondition & 5;
  return satisfies<kUnequal>(a.top, b.top) | ((a.top == b.top) & satisfies<kCondition>(a.bottom, b.bottom));
}

template <int kCondition>
bool satisfies(F16 a, F16 b) {
  return satisfies<kCondition>(a.value, b.value);
}

Numbers offset_by(Numbers numbers, int before_gfx8, int from_gfx8) {
  const Numbers offsets = numbered(before_gfx8, from_gfx8);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] += numbers[i] == kAbsent ? 0 : offsets[i];
  return numbers;
}

// Adds a compare, and its v_cmpx form that also writes EXEC.
void add_compare_pair(VectorRows& rows, std::string_view stem, std::string_view rest, Numbers numbers, Numbers twin,
                      const Signature& signature, Handlers handlers) {
  const Cost cost = dwords(signature.src[0]) == 2 ? Cost::kAdd64 : Cost::kFullRate;
  const Affinity affinity =
      is_float(signature.src[0]) || is_16_bit(signature.src[0]) ? Affinity::kNone : Affinity::kOrder;
  rows.add(Encoding::kVopc, fmt::format("{}_{}", stem, rest), numbers, cost, signature, handlers).with(affinity);
  rows.add(Encoding::kVopc, fmt::format("{}x_{}", stem, rest), twin, cost, signature, handlers)
      .with(Trait::kWritesExec)
      .with(affinity);
}

void add_condition_rows(VectorRows& rows, std::string_view stem, std::string_view type, Numbers first,
                        const Signature& signature, std::span<const Handlers> handlers) {
  constexpr int kToTwin = 16;
  for (int i = 0; i < std::ssize(handlers); ++i) {
    const std::string_view condition = is_float(signature.src[0]) ? kFloatConditions.at(i) : kIntegerConditions.at(i);
    const Numbers numbers = offset_by(first, i, i);
    add_compare_pair(rows, stem, fmt::format("{}_{}", condition, type), numbers, offset_by(numbers, kToTwin, kToTwin),
                     signature, handlers[i]);
  }
}

template <typename T, int kCondition>
struct Comparison {
  bool operator()(T a, T b) const { return satisfies<kCondition>(a, b); }
};

// Every condition on one type, numbered from `first`.
template <typename T>
void add_comparisons(VectorRows& rows, std::string_view stem, std::string_view type, Numbers first) {
  constexpr int kConditions = is_float(kTypeOf<T>) ? kFloatConditions.size() : kIntegerConditions.size();
  static constexpr auto kHandlers = []<int... kCondition>(std::integer_sequence<int, kCondition...>) {
    return std::array{LaneLoop<Comparison<T, kCondition>>::kHandlers...};
  }(std::make_integer_sequence<int, kConditions>{});
  add_condition_rows(rows, stem, type, first, LaneLoop<Comparison<T, 0>>::kSignature, kHandlers);
}

template <typename Expression>
void add_class_test(VectorRows& rows, std::string_view name, Numbers numbers, Expression) {
  using Loop = LaneLoop<Expression, kKeepsInputs>;
  add_compare_pair(rows, "v_cmp", name, numbers, offset_by(numbers, 16, 1), Loop::kSignature, Loop::kHandlers);
}

}  // namespace

void add_compare_rows(VectorRows& rows) {
  add_comparisons<F16>(rows, "v_cmp", "f16", from_gfx8(32));
  add_comparisons<float>(rows, "v_cmp", "f32", numbered(0, 64));
  add_comparisons<double>(rows, "v_cmp", "f64", numbered(32, 96));
  // These differ only in raising an exception on any NaN, and exceptions are not recorded.
  add_comparisons<float>(rows, "v_cmps", "f32", before_gfx8(64));
  add_comparisons<double>(rows, "v_cmps", "f64", before_gfx8(96));
  add_comparisons<I16>(rows, "v_cmp", "i16", from_gfx8(160));
  add_comparisons<U16>(rows, "v_cmp", "u16", from_gfx8(168));
  add_comparisons<I32>(rows, "v_cmp", "i32", numbered(128, 192));
  add_comparisons<U32>(rows, "v_cmp", "u32", numbered(192, 200));
  add_comparisons<Split<I64>>(rows, "v_cmp", "i64", numbered(160, 224));
  add_comparisons<Split<U64>>(rows, "v_cmp", "u64", numbered(224, 232));

  add_class_test(rows, "class_f32", numbered(136, 16),
                 [](float a, U32 classes) { return (classes >> class_bit(a) & 1) != 0; });
  add_class_test(rows, "class_f64", numbered(168, 18),
                 [](double a, U32 classes) { return (classes >> class_bit(a) & 1) != 0; });
  add_class_test(rows, "class_f16", from_gfx8(20),
                 [](F16 a, U32 classes) { return (classes >> class_bit<float>(a, kSmallestNormalF16) & 1) != 0; });
}

}  // namespace gcnsim::isa::valu
