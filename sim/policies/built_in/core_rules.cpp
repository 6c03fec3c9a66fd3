// The rules of real cards that the core applies itself, without a call.
#include "sim/policies/plugin.h"

namespace gcnsim::sim {
namespace {

template <typename Interface>
bool register_core_rule(std::string_view name, std::string meaning) {
  return register_policy({Interface::kDecision, std::string(name), std::move(meaning)});
}

const std::array kCoreRulesRegistered{
    register_core_rule<RegisterFilePolicy>("gcn", "One file that delivers every operand in time, as on hardware"),
    register_core_rule<ThrottlePolicy>("none", "As many as fit, as on hardware"),
    register_core_rule<FetchArbiter>("first-come", "The one that asked first"),
    register_core_rule<ReplacementPolicy>("lru", "The one that was used longest ago, as on hardware"),
    register_core_rule<BypassPolicy>("none", "None, as on hardware"),
    register_core_rule<PrefetchPolicy>(kHardwarePrefetcher,
                                       "As on hardware: none for data, and icache.prefetch_lines after a fetch misses"),
    register_core_rule<DramPolicy>("batched", "When dram.write_batch_bytes of them have gathered, as on hardware"),
    register_core_rule<EventObserver>("none", "Nothing"),
};

}  // namespace
}  // namespace gcnsim::sim
