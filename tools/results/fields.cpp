#include "tools/results/fields.h"

#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

using frontend::Kernel;
using frontend::RunResult;

const Fields<Roofline>& roofline_fields() {
  using R = const Roofline&;
  static const Fields<Roofline> all([](Fields<Roofline>& fields) {
    fields.add("operations_per_second", "operations/s", "Lanes of vector ALU instructions, active or not",
               [](R r) { return r.operations_per_second; });
    fields.add("peak_operations_per_second", "operations/s", "The same at full rate",
               [](R r) { return r.peak_operations_per_second; });
    fields.add("dram_bytes_per_second", "bytes/s", "Read from and written to DRAM",
               [](R r) { return r.dram_bytes_per_second; });
    fields.add("peak_dram_bytes_per_second", "bytes/s", "DRAM's nominal rate",
               [](R r) { return r.peak_dram_bytes_per_second; });
    fields.add("operations_per_byte", "operations/byte", "Arithmetic intensity; null if DRAM was not used",
               [](R r) { return or_null(r.intensity()); });
  });
  return all;
}

const Fields<Utilisation>& utilisation_fields() {
  static const Fields<Utilisation> all([](Fields<Utilisation>& fields) {
    fields.add("units", "1", "Each unit's use, as a share of its peak", [](const Utilisation& use) {
      Json shares;
      for (const ResourceUse& unit : use.resources) shares[unit.key] = unit.share;
      return shares;
    });
    fields.add("hit_rates", "1", "Of each cache; null for one that was not read", [](const Utilisation& use) {
      Json rates;
      for (const CacheUse& cache : use.caches) rates[cache.key] = or_null(cache.hit_rate);
      return rates;
    });
    fields.nest("roofline", "Arithmetic against memory traffic", roofline_fields(),
                [](const Utilisation& use) { return &use.roofline; });
  });
  return all;
}

const Fields<RunResult>& achieved_occupancy_fields() {
  static const Fields<RunResult> all([](Fields<RunResult>& fields) {
    fields.splice(occupancy_fields(), &RunResult::occupancy);
    fields.add("achieved_waves_per_cu", "waves per CU", "The mean over the launch", &RunResult::achieved_waves_per_cu);
  });
  return all;
}

const Fields<RunResult>& sampling_fields() {
  using R = const RunResult&;
  static const Fields<RunResult> all([](Fields<RunResult>& fields) {
    fields.add("timed_share", "1", "Of the instructions", [](R run) { return run.statistics.sampling->timed_share; });
    fields.add("estimated_error", "1", "As a share of `cycles`", [](R run) { return run.statistics.sampling->error; });
    fields.add("completed_groups", "groups", "Those that `output_hash` covers", &RunResult::completed_groups);
    fields.add("note", "", "The same in words", sampling_sentence);
  });
  return all;
}

const Fields<RunResult>& host_fields() {
  static const Fields<RunResult> all([](Fields<RunResult>& fields) {
    fields.add("compile_seconds", "s", "Spent compiling for this result",
               [](const RunResult& run) { return run.build.compile_seconds; });
    fields.add("simulate_seconds", "s", "Spent simulating, with making and freeing the device",
               &RunResult::simulate_seconds);
  });
  return all;
}

Json check_tree(const sim::CheckReport& report) {
  Json warnings = Json::array();
  for (const sim::CheckFinding& finding : report.findings) {
    warnings.push_back({{"kind", sim::defect_name(finding.defect)},
                        {"offset", finding.code_offset},
                        {"count", finding.count},
                        {"text", finding.heading + finding.text}});
  }
  return {{"checked_groups", report.checked_groups}, {"warnings", warnings}};
}

}  // namespace

RunFacts::RunFacts(const RunResult& result, const Experiments& experiments) : run(result) {
  if (run.mode == sim::Mode::kFunctional) return;
  use = utilisation(run);
  diagnosis = diagnosis_text(run, experiments);
}

const Fields<Kernel>& code_fields() {
  static const Fields<Kernel> all([](Fields<Kernel>& fields) {
    fields.add("vgprs", "VGPRs", "That the code uses, without its AGPRs", &Kernel::vgprs);
    fields.add("agprs", "AGPRs", "That the code uses; 0 before CDNA", &Kernel::agprs);
    fields.add("sgprs", "SGPRs", "That the code uses, with VCC and the other extras", &Kernel::sgprs);
    fields.add("scratch_bytes", "bytes per work-item", "For spills and private arrays", &Kernel::scratch_bytes);
    fields.add("code_bytes", "bytes", "The kernel's own code, without the functions that it calls",
               &Kernel::code_bytes);
  });
  return all;
}

const Fields<Allocation>& allocation_fields() {
  using A = const Allocation&;
  static const Fields<Allocation> all([](Fields<Allocation>& fields) {
    fields.add("lds_bytes", "bytes per group", "Static and dynamic", [](A a) { return a.demand.lds_bytes; });
    fields.add("vgprs_allocated", "VGPRs", "That each wave takes from its SIMD; from gfx90a on, with its AGPRs",
               [](A a) { return a.footprint.vgprs; });
    fields.add("sgprs_allocated", "SGPRs", "Likewise, with the trap handler's", [](A a) { return a.footprint.sgprs; });
  });
  return all;
}

const Fields<sim::Occupancy>& occupancy_fields() {
  static const Fields<sim::Occupancy> all([](Fields<sim::Occupancy>& fields) {
    fields.add("waves_per_cu", "waves per CU", "That can be resident at once", &sim::Occupancy::waves_per_cu);
    fields.add("groups_per_cu", "groups per CU", "Likewise", &sim::Occupancy::groups_per_cu);
    fields.add("limiter", "", "`vgprs`, `sgprs`, `lds`, `barriers`, `wave_slots` or `scratch`",
               [](const sim::Occupancy& occupancy) { return sim::name(occupancy.limiter); });
  });
  return all;
}

const Fields<sim::Statistics>& work_fields() {
  static const Fields<sim::Statistics> all([](Fields<sim::Statistics>& fields) {
    fields.add("instructions", "instructions", "Wavefront instructions", &sim::Statistics::instructions);
    fields.add("wave_cycles", "wave-cycles", "The waves' lifetimes", &sim::Statistics::wave_cycles);
    fields.add("stalls", "wave-cycles", "The same by [reason](counters.md), with `issue`, so it sums to `wave_cycles`",
               [](const sim::Statistics& statistics) {
                 Json stalls;
                 for (const sim::StallReason& reason : sim::stall_reasons())
                   stalls[reason.key] = statistics.stall(reason.stall);
                 return stalls;
               });
    fields.add("counters", "", "Every [counter](counters.md)", [](const sim::Statistics& statistics) {
      Json counters;
      for (const sim::Counter& counter : sim::counters()) counters[counter.key] = counter.in(statistics.counters);
      return counters;
    });
  });
  return all;
}

const Fields<RunFacts>& run_fields() {
  using F = const RunFacts&;
  static const Fields<RunFacts> all([](Fields<RunFacts>& fields) {
    fields.add("kernel", "", "As the source spells it", [](F f) { return f.run.build.kernel.name; });
    fields.add("device", "", "Its name", [](F f) { return f.run.device.name; });
    fields.add("mode", "", "`timed`, `sampled` or `functional`", [](F f) { return mode_name(f.run.mode); });
    fields.add("global", "work-items", "The grid", [](F f) { return f.run.global; });
    fields.add("local", "work-items", "The group", [](F f) { return f.run.local; });
    fields.add("rewritten", "1", "Whether gcnsim allocated the registers anew, from machine code",
               [](F f) { return f.run.build.is_rewritten(); });
    fields.splice(code_fields(), [](F f) -> const Kernel& { return f.run.build.kernel; });
    fields.splice(allocation_fields(), [](F f) { return Allocation{f.run.demand, f.run.footprint}; });
    fields.nest("occupancy", "What a CU holds", achieved_occupancy_fields(), [](F f) { return &f.run; });
    fields.add("cycles", "cycles",
               "From dispatch to the last wave's end, with `--with` of any launch; 0 in functional mode",
               [](F f) { return f.run.cycles(); });
    fields.add("seconds", "s", "The same plus the fixed cost of a launch, as a profiling event would report",
               [](F f) { return f.diagnosis ? f.run.seconds() : 0; });
    fields.add("bottleneck", "", "The name of what bounds the launch; null in functional mode",
               [](F f) { return f.diagnosis ? Json(name(f.diagnosis->bottleneck)) : Json(); });
    fields.add("verdict", "", "The same in sentences, with the evidence and advice",
               [](F f) { return f.diagnosis ? Json(f.diagnosis->text()) : Json(); });
    fields.nest("utilisation", "How busy the units were; null in functional mode", utilisation_fields(),
                [](F f) { return f.use ? &*f.use : nullptr; });
    fields.splice(work_fields(), [](F f) -> const sim::Statistics& { return f.run.statistics; });
    fields.add("output_hash", "", "Of what the kernel wrote", [](F f) { return f.run.output_hash; });
    fields.add("output_complete", "1", "Whether every group ran", [](F f) { return f.run.has_complete_output(); });
    fields.nest("sampling", "Null unless sampling was tried", sampling_fields(),
                [](F f) { return f.run.statistics.sampling ? &f.run : nullptr; });
    fields.add("check", "", "Only with `--check`: `checked_groups` and `warnings`",
               [](F f) { return f.run.check ? check_tree(*f.run.check) : left_out(); });
    fields.add("notes", "", "On the build and the launch, each with `kind` and `text`",
               [](F f) { return notes_tree(f.run.notes()); });
    fields.add("cu_mask", "", "Only with `--cu-mask`: the CUs that it could use",
               [](F f) { return f.run.cu_mask.empty() ? left_out() : Json(f.run.cu_mask); });
    fields.add("alone_cycles", "cycles", "Only with `--with`, for a launch that can end alone: what it then takes",
               [](F f) { return f.run.alone ? Json(f.run.alone->cycles()) : left_out(); });
    fields.add("slowdown", "1", "Likewise: the launch's own cycles, over those",
               [](F f) { return f.run.alone ? or_null(f.run.slowdown()) : left_out(); });
    fields.add("launches", "", "Only with `--with`: these fields for each launch, with its own `cycles` and `seconds`",
               [](F f) {
                 Json launches;
                 for (const RunResult& launch : f.run.launches)
                   launches.push_back(Json::parse(run_json(launch, nullptr, {})));
                 return launches.empty() ? left_out() : launches;
               });
    fields.nest("host", "All that may differ between two runs", host_fields(), [](F f) { return &f.run; });
  });
  return all;
}

const Fields<SweepPoint>& setting_fields() {
  using P = const SweepPoint&;
  static const Fields<SweepPoint> all([](Fields<SweepPoint>& fields) {
    fields.add("budget", "VGPRs", "The first of the next three that is set; null for the compiler's own choice",
               [](P p) {
                 return or_null(p.budget.vgprs ? p.budget.vgprs : p.budget.sgprs ? p.budget.sgprs : p.reserve_vgprs);
               });
    fields.add("vgpr_budget", "VGPRs", "As it was asked for, or null", [](P p) { return or_null(p.budget.vgprs); });
    fields.add("sgpr_budget", "SGPRs", "Likewise", [](P p) { return or_null(p.budget.sgprs); });
    fields.add("rewrite", "1", "Whether it is a row that `--rewrite` added", [](P p) { return p.budget.by_rewriting; });
    fields.add("reserve_vgprs", "VGPRs", "Likewise", [](P p) { return or_null(p.reserve_vgprs); });
  });
  return all;
}

const Fields<ListedInstruction>& instruction_fields() {
  using I = const ListedInstruction&;
  static const Fields<ListedInstruction> all([](Fields<ListedInstruction>& fields) {
    fields.add("offset", "bytes", "In the program", &ListedInstruction::offset);
    fields.add("text", "", "Its assembly", &ListedInstruction::text);
    fields.add("label", "", "If a branch goes to it; else null",
               [](I i) { return i.label.empty() ? Json() : Json(i.label); });
    fields.add("branch_target", "bytes", "The offset that a branch goes to; else null",
               [](I i) { return or_null(i.branch_target); });
    fields.add("file", "", "Of its source, or null", [](I i) { return i.source ? Json(i.source->file) : Json(); });
    fields.add("line", "1", "Likewise", [](I i) { return i.source ? Json(i.source->line) : Json(); });
    fields.add("live_vgprs", "VGPRs", "That hold values which are still needed", &ListedInstruction::live_vgprs);
    fields.add("live_agprs", "AGPRs", "Likewise", &ListedInstruction::live_agprs);
    fields.add("live_sgprs", "SGPRs", "Likewise, without VCC, M0 and the other named ones",
               &ListedInstruction::live_sgprs);
  });
  return all;
}

const Fields<Costs>& cost_fields() {
  static const Fields<Costs> all([](Fields<Costs>& fields) {
    fields.add("count", "instructions", "Executions by waves", &Costs::count);
    fields.add("wave_cycles", "wave-cycles", "That waves spent at it", &Costs::wave_cycles);
    fields.add("stalls", "wave-cycles", "The same by reason, without those that never happened",
               [](const Costs& costs) {
                 Json stalls = Json::object();
                 for (const sim::StallReason& reason : sim::stall_reasons())
                   if (costs.stall(reason.stall) != 0) stalls[reason.key] = costs.stall(reason.stall);
                 return stalls;
               });
    fields.add("caused_wait", "wave-cycles", "That waves spent waiting for its access to end", &Costs::caused_wait);
    fields.add("blamed_cycles", "wave-cycles", "Its own time, with each wait counted at the access that caused it",
               &Costs::blamed_cycles);
    fields.add("active_lanes", "lanes", "The mean, for a vector instruction; else null",
               [](const Costs& costs) { return or_null(costs.mean_active_lanes()); });
    fields.add("lds_conflict_cycles", "CU-cycles", "That bank conflicts added", &Costs::lds_conflict_cycles);
    fields.add("cache_lines", "lines", "That its accesses touched", &Costs::cache_lines);
  });
  return all;
}

}  // namespace gcnsim::tools
