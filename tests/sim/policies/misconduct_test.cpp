// A policy of each kind that makes an illegal choice, or throws.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/policies/chosen.h"
#include "sim/policies/plugin.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

const auto kThrows = sim::declare_parameter<int>({"faulty.throws", 0, "1", 0, 1, "In place of an illegal choice"});

template <typename Interface>
struct Wrongdoer : Interface {
  explicit Wrongdoer(const sim::Device& device) : throws(kThrows.of(device) != 0) {}
  template <typename Choice>
  Choice answer(Choice illegal) const {
    if (throws) throw std::runtime_error("on purpose");
    return illegal;
  }
  bool throws;
};

struct WrongScheduler final : Wrongdoer<sim::SchedulingPolicy> {
  using Wrongdoer::Wrongdoer;
  int pick(const sim::Candidates& /*candidates*/) override { return answer(63); }
};
struct WrongPlace final : Wrongdoer<sim::AllocationPolicy> {
  using Wrongdoer::Wrongdoer;
  std::vector<sim::Block> place(const sim::SpaceRequest& request) const override {
    return {answer(sim::Block{0, request.size})};
  }
};
struct WrongRelease final : Wrongdoer<sim::AllocationPolicy> {
  using Wrongdoer::Wrongdoer;
  std::vector<sim::Block> place(const sim::SpaceRequest& request) const override {
    return {{request.holes.back().start, request.size}};
  }
  bool releases_early() const override { return true; }
  int keep(const sim::RegisterNeed& /*need*/) override { return answer(0); }
};
struct WrongRefusal final : Wrongdoer<sim::AllocationPolicy> {
  using Wrongdoer::Wrongdoer;
  std::vector<sim::Block> place(const sim::SpaceRequest& /*request*/) const override {
    return answer(std::vector<sim::Block>());
  }
};
struct WrongFile final : Wrongdoer<sim::RegisterFilePolicy> {
  using Wrongdoer::Wrongdoer;
  sim::RegisterTraffic access(const sim::Operands& /*operands*/) override { return answer(sim::RegisterTraffic{}); }
};
struct WrongPlacement final : Wrongdoer<sim::PlacementPolicy> {
  using Wrongdoer::Wrongdoer;
  std::size_t choose(std::span<const sim::CuOffer> /*cus*/) override { return answer(0); }
};
struct WrongThrottle final : Wrongdoer<sim::ThrottlePolicy> {
  using Wrongdoer::Wrongdoer;
  int limit(const sim::CuActivity& /*activity*/) override { return answer(0); }
};
struct WrongArbiter final : Wrongdoer<sim::FetchArbiter> {
  using Wrongdoer::Wrongdoer;
  std::size_t pick(std::span<const sim::FetchRequest> requests, sim::Cycle /*now*/) override {
    return answer(requests.size());
  }
};
struct WrongVictim final : Wrongdoer<sim::ReplacementPolicy> {
  using Wrongdoer::Wrongdoer;
  int victim(const sim::CacheAccess& /*access*/, const sim::FullSet& /*set*/) override { return answer(-1); }
};
struct WrongBypass final : Wrongdoer<sim::BypassPolicy> {
  using Wrongdoer::Wrongdoer;
  bool bypasses(const sim::CacheAccess& /*load*/) override { throw 1; }  // either answer is legal
};
struct WrongPrefetch final : Wrongdoer<sim::PrefetchPolicy> {
  using Wrongdoer::Wrongdoer;
  std::vector<sim::Line> lines_after(const sim::CacheAccess& load, bool /*hit*/) override {
    return answer(std::vector<sim::Line>(kMostLines + 1, load.line));
  }
};
struct WrongOrder final : Wrongdoer<sim::DramPolicy> {
  using Wrongdoer::Wrongdoer;
  sim::DramOrder schedule(const sim::DramRequest& request) override {
    return {.writes = answer(request.buffered_writes + 1)};
  }
};
struct WrongObserver final : Wrongdoer<sim::EventObserver> {
  using Wrongdoer::Wrongdoer;
  void issued(const sim::IssueEvent& /*event*/) override { throw 1; }
};

const bool kWrongdoersRegistered =
    sim::register_policy<WrongScheduler>("faulty-pick") && sim::register_policy<WrongPlace>("faulty-place") &&
    sim::register_policy<WrongRelease>("faulty-release") && sim::register_policy<WrongRefusal>("faulty-refusal") &&
    sim::register_policy<WrongFile>("faulty-file") && sim::register_policy<WrongPlacement>("faulty-cu") &&
    sim::register_policy<WrongThrottle>("faulty-limit") && sim::register_policy<WrongArbiter>("faulty-fetch") &&
    sim::register_policy<WrongVictim>("faulty-victim") && sim::register_policy<WrongBypass>("faulty-bypass") &&
    sim::register_policy<WrongPrefetch>("faulty-lines") && sim::register_policy<WrongOrder>("faulty-order") &&
    sim::register_policy<WrongObserver>("faulty-observer");

TEST(PolicyContract, EveryKindOfMisconductIsNamed) {
  const std::vector<std::byte> code = assemble_kernel(
      device_with("mi50"),
      "v_lshlrev_b32 v1, 6, v0\n" +
          loop(3, "global_load_dword v2, v1, s[4:5]\ns_waitcnt vmcnt(0)\nglobal_store_dword v1, v2, s[4:5]"));
  for (const sim::Choice& choice : sim::choices()) {
    int tried = 0;
    for (const std::string& name : choice.names()) {
      if (!name.starts_with("faulty-")) continue;
      ++tried;
      for (const char* throws : {"faulty.throws=0", "faulty.throws=1"}) {
        const std::string setting = fmt::format("{}={}", choice.key, name);
        KernelBench bench(device_with("mi50", {"cus=2", "l1.kib=2", "l2.slices=1", "l2.slice_kib=8", setting, throws}),
                          code);
        EXPECT_THAT([&] { bench.run(40, 256); },
                    testing::ThrowsMessage<sim::PolicyError>(testing::HasSubstr('\'' + name + "' ")))
            << setting << ' ' << throws;
      }
    }
    // The rewriter's tests have the spill policies.
    EXPECT_EQ(tried == 0, choice.key == "spill_policy") << choice.key;
  }
}

}  // namespace
}  // namespace gcnsim::test
