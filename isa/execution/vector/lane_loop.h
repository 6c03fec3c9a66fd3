#pragma once

#include <utility>

#include "isa/execution/vector/float_rules.h"
#include "isa/execution/vector/frame.h"
#include "isa/host/compare.h"

namespace gcnsim::isa::valu {

// Turns an expression over one lane, a lambda without captures, into a row's signature and handlers.
template <typename Expression, FloatRules kRules = FloatRules{}, typename Call = decltype(&Expression::operator())>
class LaneLoop;

template <typename Expression, FloatRules kRules, typename Result, typename... Parameters>
class LaneLoop<Expression, kRules, Result (Expression::*)(Parameters...) const> {
 public:
  static constexpr Signature kSignature{.dst = std::same_as<Result, bool> ? Type::kNone : kTypeOf<Result>,
                                        .sdst = kHasFlag<Result> ? Type::kMask : Type::kNone,
                                        .src = {kTypeOf<Parameters>...}};

  template <HostPath kPath>
  static void execute(Wave& wave, const Instruction& instruction) {
    run(wave, instruction, kPath);
  }

  template <HostPath kPath>
  static constexpr Handler kHandler = &Compiled<kPath>::template run<execute<kPath>, Wave&, const Instruction&>;
  static constexpr Handlers kHandlers = Handlers::of([](auto path) { return kHandler<path()>; });

 private:
  static constexpr Type kDst = kSignature.dst;
  static constexpr Type kFirst = kSignature.src[0];
  static constexpr bool kMixed = (std::same_as<Parameters, Mixed> || ...);
  // As a float, no f16 is a denormal.
  static constexpr bool kHasWideFloats =
      kMixed || ((is_float(kTypeOf<Parameters>) && !is_f16(kTypeOf<Parameters>)) || ...);
  static constexpr bool kAlwaysStaged = is_f16(kFirst) || is_packed(kFirst);
  static constexpr bool kAllDoubles =
      std::same_as<Result, double> && ((std::same_as<Parameters, double> || std::same_as<Parameters, Context>) && ...);
  // Whether settle_nans() is needed. A conversion has a single operand, and so only one NaN to choose from.
  static constexpr bool kSettlesNans =
      is_float(kDst) && !kRules.chooses_nan && (kFirst == kDst || (is_float(kFirst) && sizeof...(Parameters) > 2));
  static constexpr auto kIndices = std::index_sequence_for<Parameters...>{};

  static void run(Wave& wave, const Instruction& instruction, HostPath path) {
    Frame frame(wave, instruction, path);
    if (frame.active == 0) [[unlikely]] {
      write_flags(frame, 0);
      return;
    }
    const Denormals denormals = choose_float_mode(frame, path);
    fetch_sources(frame, kIndices);
    if (kAlwaysStaged || instruction.modified) apply_input_modifiers(frame);
    if (!kRules.chooses_nan && kHasWideFloats && !keeps_inputs(denormals)) flush_sources(frame);
    evaluate(frame, denormals);
    if (!kRules.chooses_nan && is_float(kDst) && !keeps_outputs(denormals)) flush_result(frame);
    if constexpr (kHasFlag<Result>) write_flags(frame, gather_mask(frame.flags, path) & frame.active);
    if constexpr (kDst != Type::kNone) write_destination(frame);
  }

  static void apply_input_modifiers(Frame& frame) {
    const bool only_signs =
        !kAlwaysStaged && !is_16_bit(kFirst) && !is_float_pair(kFirst) && frame.instruction.form <= Form::kVop3;
    only_signs ? stage_signs(frame) : stage_sources(frame);
  }

  static void evaluate(Frame& frame, Denormals denormals) {
    if constexpr (kSaturates<Result>) {
      const Instruction& instruction = frame.instruction;
      if (instruction.vector.clamp && instruction.generation >= Generation::kGfx8) [[unlikely]] {
        compute<true>(frame, denormals, kIndices);
        return;
      }
    }
    if (!compute<false>(frame, denormals, kIndices)) [[likely]]
      return;
    if constexpr (kRules.retries_on_nan) compute<true>(frame, denormals, kIndices);
    if constexpr (kSettlesNans) settle_nans(frame);
  }

  // Returns the flushing that is left to software.
  static Denormals choose_float_mode(Frame& frame, HostPath path) {
    Denormals in_software = Denormals::kKeep;
    if constexpr (is_float(kFirst) || is_float(kDst)) {
      constexpr Type kFrom = kMixed ? Type::kF32 : (is_float(kFirst) ? kFirst : kDst);
      constexpr Type kTo = is_float(kDst) && !kMixed ? kDst : kFrom;
      const Mode mode = frame.wave.mode;
      FloatMode of_host = mode_between(kFrom, kTo, mode, kRules);
      if (!flushes_denormals(path)) std::swap(of_host.denormals, in_software);
      frame.wave.machine->float_mode.use(of_host);
      if constexpr (is_f16(kFirst) || is_f16(kDst)) {
        frame.f16_mode = mode_between(Type::kF16, Type::kF16, mode, kRules);
      }
    }
    return in_software;
  }

  template <std::size_t... kIndex>
  static void fetch_sources(Frame& frame, std::index_sequence<kIndex...>) {
    ((kTypeOf<Parameters> == Type::kNone ? void() : frame.fetch(kIndex, kTypeOf<Parameters>)), ...);
  }

  static Context context_of(const Frame& frame, Denormals denormals, bool thorough) {
    return {0, frame.wave.mode, frame.instruction.generation, frame.wave.pair(kVcc), denormals, thorough};
  }

  // Doubles are taken two lanes at a time: `neighbour` is 1 for the odd lane after `lane`.
  template <typename T>
  static T argument(const VectorRegister* source, int lane, int neighbour, Context context) {
    if constexpr (std::same_as<T, Context>) {
      context.lane = lane + neighbour;
      return context;
    } else if constexpr (kAllDoubles) {
      return std::bit_cast<T>(transposed(load_lane_pair(source[0], lane), load_lane_pair(source[1], lane))[neighbour]);
    } else {
      return load_lane<T>(source, lane);
    }
  }

  // Fills the frame's result and flags, and returns whether a NaN among them needs attention. `kThorough` selects the
  // row's slower variant: the one that saturates, or the one that is retried after a NaN.
  template <bool kThorough, std::size_t... kIndex>
  static bool compute(Frame& frame, Denormals denormals, std::index_sequence<kIndex...>) {
    const std::array sources{(kTypeOf<Parameters> == Type::kNone ? nullptr : frame.source[kIndex % kMaxSources])...};
    Context context = context_of(frame, denormals, kThorough);
    const auto result_of = [&](int lane, int neighbour = 0) {
      return Expression{}(argument<Parameters>(sources[kIndex], lane, neighbour, context)...);
    };
    if constexpr (kAllDoubles) {
      return store_double_pairs(frame, result_of);
    } else {
      return store_each_lane<kThorough>(frame, result_of);
    }
  }

  template <bool kThorough>
  static bool store_each_lane(Frame& frame, auto result_of) {
    std::conditional_t<kDst == Type::kF64, U64, U32> any_nan = 0;
#pragma GCC ivdep
    for (int lane = 0; lane < kLanes; ++lane) {
      Result result = result_of(lane);
      if constexpr (kHasFlag<Result>) frame.flags[lane] = flag_of(result) ? ~0U : 0U;
      if constexpr (kDst != Type::kNone) store_lane(frame.result.data(), lane, value_of<kThorough>(result));
      if constexpr (kSettlesNans || kRules.retries_on_nan)
        any_nan |= holds_nan(value_of<false>(result)) ? ~decltype(any_nan){0} : 0;
    }
    return any_nan != 0;
  }

  static bool store_double_pairs(Frame& frame, auto result_of) {
    U64 any_nan = 0;
#pragma GCC ivdep
    for (int lane = 0; lane < kLanes; lane += 2) {
      const double even = result_of(lane);
      const double odd = result_of(lane, 1);
      const auto [low, high] = transposed(std::bit_cast<U64>(even), std::bit_cast<U64>(odd));
      store_lane_pair(frame.result[0], lane, low);
      store_lane_pair(frame.result[1], lane, high);
      any_nan |= __builtin_isunordered(even, odd) ? ~U64{0} : 0;
    }
    return any_nan != 0;
  }

  static bool flag_of(Result result) {
    if constexpr (std::same_as<Result, bool>) {
      return result;
    } else {
      return result.flag;
    }
  }

  template <typename T>
  static bool holds_nan(T value) {
    if constexpr (is_float_pair(kTypeOf<T>)) {
      return __builtin_isunordered(+value.low, +value.high);
    } else {
      return __builtin_isnan(+value);
    }
  }

  static void write_flags(Frame& frame, LaneMask flags) {
    if constexpr (kHasFlag<Result>) frame.wave.set_pair(frame.instruction.sdst.code, flags);
    if constexpr (kDst == Type::kNone) {
      if (frame.instruction.opcode->has(Trait::kWritesExec)) frame.wave.set_pair(kExec, flags);
    }
  }

  static void write_destination(Frame& frame) {
    const Instruction& instruction = frame.instruction;
    const VectorModifiers& modifiers = instruction.vector;
    const bool modified =
        instruction.modified && (modifiers.clamp || modifiers.omod != 0 || modifiers.dst_select != SdwaSelect::kDword);
    if (is_f16(kDst) || modified || (is_16_bit(kDst) && instruction.opcode->has(Trait::kReadsDestination))) {
      write_result(frame, kRules.writes_high_half);
    } else if (frame.active != kAllLanes) {
      write_active_lanes(frame);
    } else {
      VectorRegister* destination = &frame.wave.vgpr[instruction.dst.code];
      for (int i = 0; i < dwords(kDst); ++i) copy_register(destination[i], frame.result[i]);
    }
  }
};

}  // namespace gcnsim::isa::valu
