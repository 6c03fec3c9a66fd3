#include "isa/rewrite/spill_code.h"

#include <algorithm>

#include "isa/analysis/register_use.h"
#include "isa/lanes.h"

namespace gcnsim::isa::rewrite {
namespace {

constexpr int kSpillBytes = 4;
constexpr int kSgprsOfAResource = 4;
constexpr std::uint32_t kBitsOfAnId = 10;

Operand one_sgpr(int code) { return named_sgprs(code, 1); }

}  // namespace

bool allows_lds_spills(const KernelCode& code) {
  return std::ranges::all_of(code.steps, [](const Step& step) {
    const Instruction& one = *step.instruction;
    const bool lifts_the_bound =
        is_plain_move(one) && one.src[0].kind == OperandKind::kConstant && one.src[0].value == ~0U;
    return one.generation == Generation::kGfx9 || lifts_the_bound || !register_use(one).writes.sgprs[kM0];
  });
}

SpillCode::SpillCode(const Encoder& encoder, const Target& target, const KernelAbi& abi, const RewriteLimits& limits,
                     const SpareSgprs& spare, const Allocation& allocation)
    : encoder_(encoder),
      target_(target),
      old_abi_(abi),
      abi_(abi),
      group_(limits.group),
      spare_(spare),
      allocation_(allocation),
      scratch_start_((abi.scratch_bytes + kSpillBytes - 1) / kSpillBytes * kSpillBytes),
      lds_start_((abi.lds_bytes + kSpillBytes - 1) / kSpillBytes * kSpillBytes),
      uses_scratch_(allocation.extent_in(Home::kScratch) != 0) {
  if (allocation.lds_address) {
    abi_.lds_bytes = lds_start_ + allocation.extent_in(Home::kLds) * kSpillBytes *
                                      static_cast<int>(group_[0] * group_[1] * group_[2]);
    abi_.id_axes = std::max(abi.id_axes, group_[2] > 1 ? 3 : group_[1] > 1 ? 2 : 1);
  }
  if (!uses_scratch_) return;
  abi_.scratch_bytes = scratch_start_ + allocation.extent_in(Home::kScratch) * kSpillBytes;
  if (target.has(Feature::kArchitectedScratch)) {
    constexpr std::uint32_t kReachOfAnOffset = 4096;
    has_scratch_base_ = abi_.scratch_bytes > kReachOfAnOffset;
  } else if (!abi.has_scratch_resource) {
    abi_.has_scratch_resource = true;
    abi_.user_sgprs += kSgprsOfAResource;
  }
  require_room_for_scratch();
}

void SpillCode::require_room_for_scratch() const {
  constexpr int kMostUserSgprs = 16;
  const auto refuse_if = [](bool condition, const std::string& reason) {
    if (condition) throw RewriteRefusal("it must spill to scratch, but " + reason, nullptr);
  };
  refuse_if(abi_.has_dynamic_stack, "its stack has no known end");
  refuse_if(has_scratch_base_ && !spare_.scratch, "it leaves no SGPRs free to address that");
  refuse_if(abi_.user_sgprs != old_abi_.user_sgprs && (abi_.user_sgprs > kMostUserSgprs || abi_.preloads_arguments),
            "its user SGPRs leave no room for a resource");
}

SpillCode::Code SpillCode::prologue() const {
  Code code;
  if (uses_scratch_ && has_scratch_base_) set_up_scratch(code);
  if (allocation_.lds_address) find_lds_address(code);
  return code;
}

void SpillCode::set_up_scratch(Code& code) const {
  const int base = spare_.scratch.value();
  if (target_.has(Feature::kArchitectedScratch))
    return code.push_back(encoder_.make("s_mov_b32", one_sgpr(base), {constant_operand(scratch_start_)}));
  const auto add_to_base = [&](int from, const Operand& bytes) {
    code.push_back(encoder_.make("s_add_u32", one_sgpr(base), {one_sgpr(from), bytes}));
    code.push_back(encoder_.make("s_addc_u32", one_sgpr(base + 1), {one_sgpr(from + 1), constant_operand(0)}));
  };
  const int wave_offset = abi_.user_sgprs + abi_.system_sgprs;
  add_to_base(0, one_sgpr(wave_offset));
  if (scratch_start_ != 0) add_to_base(base, constant_operand(scratch_start_ * kLanes));
  code.push_back(encoder_.make("s_mov_b64", named_sgprs(base + 2, 2), {named_sgprs(2, 2)}));
  for (int from = kSgprsOfAResource; !old_abi_.has_scratch_resource && from <= wave_offset; ++from)
    code.push_back(encoder_.make("s_mov_b32", one_sgpr(from - kSgprsOfAResource), {one_sgpr(from)}));
}

// Each dword of spills is a row with a place for every work-item, so that no access has a bank conflict.
void SpillCode::find_lds_address(Code& code) const {
  const Operand address = vector_operand(allocation_.lds_address.value());
  const bool is_packed = target_.has(Feature::kPackedIds);
  const auto extract = [&](int to, std::uint32_t first_axis, std::uint32_t axes) {
    code.push_back(encoder_.make(
        "v_bfe_u32", vector_operand(to),
        {vector_operand(0), constant_operand(first_axis * kBitsOfAnId), constant_operand(axes * kBitsOfAnId)}));
  };
  code.push_back(encoder_.make("v_mov_b32", address, {constant_operand(0)}));
  for (int axis = abi_.id_axes - 1; axis >= 0; --axis) {
    if (group_[axis] == 1) continue;
    if (is_packed) extract(1, axis, 1);
    code.push_back(encoder_.make("v_mul_u32_u24", address, {constant_operand(group_[axis]), address}));
    code.push_back(encoder_.make("v_mad_u32_u24", address,
                                 {vector_operand(is_packed ? 1 : axis), constant_operand(kSpillBytes), address}));
  }
  if (is_packed && abi_.id_axes != old_abi_.id_axes) extract(0, 0, old_abi_.id_axes);
  if (target_.generation < Generation::kGfx9)
    code.push_back(encoder_.make("s_mov_b32", one_sgpr(kM0), {constant_operand(~0U)}));
}

// A load if there is a `to`, and otherwise a store.
Encoded SpillCode::access_memory(const Place& place, const Operand& to, const Operand& from) const {
  const int offset = place.number * kSpillBytes;
  if (place.home == Home::kLds) {
    return encoder_.make(to.present() ? "ds_read_b32" : "ds_write_b32", to,
                         {vector_operand(allocation_.lds_address.value()), from},
                         lds_start_ + offset * static_cast<int>(group_[0] * group_[1] * group_[2]));
  }
  if (target_.has(Feature::kArchitectedScratch)) {
    return encoder_.make(to.present() ? "scratch_load_dword" : "scratch_store_dword", to,
                         {Operand{}, from, has_scratch_base_ ? one_sgpr(*spare_.scratch) : Operand{}},
                         offset + static_cast<int>(has_scratch_base_ ? 0 : scratch_start_));
  }
  return encoder_.make(to.present() ? "buffer_load_dword" : "buffer_store_dword", to,
                       {Operand{}, from, named_sgprs(spare_.scratch.value(), kSgprsOfAResource), constant_operand(0)},
                       offset);
}

SpillCode::Code SpillCode::in_needed_lanes(Index value, Code code) const {
  if (!allocation_.pieces.ranges().values[value].reaches_inactive_lanes) return code;
  if (!spare_.saved_exec)
    throw RewriteRefusal("it must spill inactive lanes, but it leaves no SGPRs free to save EXEC in", nullptr);
  const Operand exec = named_sgprs(kExec, 2);
  const Operand saved = named_sgprs(*spare_.saved_exec, 2);
  code.insert(code.begin(),
              {encoder_.make("s_mov_b64", saved, {exec}), encoder_.make("s_mov_b64", exec, {constant_operand(~0U)})});
  code.push_back(encoder_.make("s_mov_b64", exec, {saved}));
  return code;
}

SpillCode::Code SpillCode::copy(Index value, const Operand& to, const Operand& from) const {
  return to.code == from.code ? Code() : in_needed_lanes(value, {encoder_.make("v_mov_b32", to, {from})});
}

SpillCode::Code SpillCode::store(Index value, const Operand& from) const {
  const Place& place = allocation_.places[value].value();
  if (place.home == Home::kSgpr) return {encoder_.make("v_readfirstlane_b32", one_sgpr(place.number), {from})};
  if (place.home == Home::kAgpr)
    return in_needed_lanes(value,
                           {encoder_.make("v_accvgpr_write_b32", vector_operand(kFirstAgpr + place.number), {from})});
  if (!from.is_agpr() || !allocation_.staging) return in_needed_lanes(value, {access_memory(place, {}, from)});
  const Operand staging = vector_operand(*allocation_.staging);
  return in_needed_lanes(value,
                         {encoder_.make("v_accvgpr_read_b32", staging, {from}), access_memory(place, {}, staging)});
}

SpillCode::Code SpillCode::reload(Index value, const Operand& to) const {
  const Place& place = allocation_.places[value].value();
  const auto move = [&](const Operand& source) {
    return encoder_.make(to.is_agpr()       ? "v_accvgpr_write_b32"
                         : source.is_agpr() ? "v_accvgpr_read_b32"
                                            : "v_mov_b32",
                         to, {source});
  };
  if (place.home == Home::kConstant)
    return in_needed_lanes(value, {move(*allocation_.pieces.ranges().values[value].constant)});
  if (place.home == Home::kSgpr) return {move(one_sgpr(place.number))};
  if (place.home == Home::kAgpr) return in_needed_lanes(value, {move(vector_operand(kFirstAgpr + place.number))});
  if (!to.is_agpr() || !allocation_.staging) return in_needed_lanes(value, {access_memory(place, to, {})});
  const Operand staging = vector_operand(*allocation_.staging);
  return in_needed_lanes(value, {access_memory(place, staging, {}), move(staging)});
}

}  // namespace gcnsim::isa::rewrite
