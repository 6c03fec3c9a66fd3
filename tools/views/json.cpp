#include "tools/views/json.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "tools/analysis/utilisation.h"
#include "tools/sweep/recommendation.h"
#include "tools/views/diagnosis_text.h"
#include "tools/views/json_tree.h"
#include "tools/views/lesson_article.h"
#include "tools/views/phrases.h"
#include "tools/views/tables.h"
#include "tools/views/verdict.h"

namespace gcnsim::tools {
namespace {

// Keys may be added under one number; it rises when one goes or changes its meaning.
constexpr int kSchema = 1;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json occupancy_fields(const sim::Occupancy& occupancy) {
  return {{"waves_per_cu", occupancy.waves_per_cu},
          {"groups_per_cu", occupancy.groups_per_cu},
          {"limiter", sim::name(occupancy.limiter)}};
}

Json demand_fields(const sim::Demand& demand) {
  return {{"vgprs", demand.vgprs}, {"sgprs", demand.sgprs}, {"lds_bytes", demand.lds_bytes}};
}

Json code_fields(const frontend::Kernel& kernel) {
  return {{"kernel", kernel.name},
          {"vgprs", kernel.vgprs},
          {"sgprs", kernel.sgprs},
          {"scratch_bytes", kernel.scratch_bytes},
          {"code_bytes", kernel.code_bytes}};
}

Json allocation_fields(const sim::Demand& demand, const sim::Footprint& footprint) {
  return {{"lds_bytes", demand.lds_bytes}, {"vgprs_allocated", footprint.vgprs}, {"sgprs_allocated", footprint.sgprs}};
}

Json listing_fields(const Listing& listing) {
  Json fields = code_fields(listing.build.kernel);
  fields["code_bytes_with_callees"] = listing.code_bytes();
  fields["peak_live_vgprs"] = listing.peak(&ListedInstruction::live_vgprs).live_vgprs;
  fields["peak_live_sgprs"] = listing.peak(&ListedInstruction::live_sgprs).live_sgprs;
  fields["notes"] = notes_tree(listing.build.notes);
  return fields;
}

Json work_fields(const sim::Statistics& statistics) {
  Json fields;
  fields["instructions"] = statistics.instructions;
  fields["wave_cycles"] = statistics.wave_cycles;
  for (const sim::StallReason& reason : sim::stall_reasons())
    fields["stalls"][reason.key] = statistics.stall(reason.stall);
  for (const sim::Counter& counter : sim::counters())
    fields["counters"][counter.key] = statistics.counters.*counter.field;
  return fields;
}

Json tally_fields(const frontend::KernelTally& tally, const sim::Device& device) {
  const auto& [name, shape] = tally.variant;
  const sim::Statistics& statistics = tally.statistics;
  Json fields{{"kernel", name},
              {"launches", tally.launches},
              {"estimates", tally.estimates},
              {"faults", tally.faults},
              {"first_fault", tally.faults != 0 ? Json(tally.first_fault) : Json()},
              {"overruns", tally.overruns},
              {"first_overrun", tally.overruns != 0 ? Json(tally.first_overrun) : Json()},
              {"group_items", shape.demand.group_items},
              {"vgprs", shape.vgprs},
              {"sgprs", shape.sgprs},
              {"scratch_bytes", shape.scratch_bytes}};
  fields.update(allocation_fields(shape.demand, sim::footprint(device, shape.demand)));
  fields["occupancy"] = occupancy_fields(sim::occupancy(device, shape.demand));
  fields["occupancy"]["achieved_waves_per_cu"] = statistics.achieved_waves_per_cu(device);
  fields["cycles"] = statistics.cycles;
  fields["seconds"] = tally.seconds;
  fields["main_stall"] = statistics.wave_cycles != 0 ? Json(main_stall_reason(statistics).key) : Json();
  fields.update(work_fields(statistics));
  return fields;
}

Json sampling_fields(const frontend::RunResult& run) {
  const std::optional<sim::Sampling>& sampling = run.statistics.sampling;
  if (!sampling) return {};
  return {{"timed_share", sampling->timed_share},
          {"estimated_error", sampling->error},
          {"completed_groups", sampling->completed_groups},
          {"note", sampling_sentence(run)}};
}

Json utilisation_fields(const Utilisation& use) {
  Json fields;
  for (const ResourceUse& unit : use.resources) fields["units"][unit.key] = unit.share;
  for (const CacheUse& cache : use.caches) fields["hit_rates"][cache.key] = or_null(cache.hit_rate);
  const Roofline& roofline = use.roofline;
  fields["roofline"] = {{"operations_per_second", roofline.operations_per_second},
                        {"peak_operations_per_second", roofline.peak_operations_per_second},
                        {"dram_bytes_per_second", roofline.dram_bytes_per_second},
                        {"peak_dram_bytes_per_second", roofline.peak_dram_bytes_per_second},
                        {"operations_per_byte", or_null(roofline.intensity())}};
  return fields;
}

Json diagnosis_fields(const frontend::RunResult& run, const Experiments& experiments = {}) {
  if (run.mode == sim::Mode::kFunctional)
    return {{"bottleneck", nullptr}, {"verdict", nullptr}, {"utilisation", nullptr}};
  const DiagnosisText diagnosis = diagnosis_text(run, experiments);
  return {{"bottleneck", name(diagnosis.bottleneck)},
          {"verdict", diagnosis.text()},
          {"utilisation", utilisation_fields(utilisation(run))}};
}

Json what_if_fields(const WhatIf& outcome) {
  const bool failed = !outcome.failure.empty();
  return {{"lift", outcome.lift->key},
          {"relieves", name(outcome.lift->relieves)},
          {"status", failed ? outcome.failure : "ok"},
          {"applies", outcome.applies},
          {"seconds", failed ? Json() : Json(outcome.seconds)},
          {"speed_up", failed ? Json() : Json(outcome.speed_up)},
          {"same_output", outcome.same_output}};
}

// How to get this run in place of another.
Json change_fields(const frontend::RunResult& run, double speed_up) {
  return {{"local", run.local},
          {"attribute", run.build.attribute},
          {"vgprs", run.build.kernel.vgprs},
          {"seconds", run.seconds()},
          {"speed_up", speed_up}};
}

Json cap_fields(const RegisterCap& cap, const std::optional<CapTrial>& trial) {
  constexpr std::array kSources{"bound", "group", "required_group"};
  constexpr std::array kOutcomes{"measured", "fixed_group", "output_changes", "failed"};
  return {{"source", kSources[static_cast<std::size_t>(cap.source)]},
          {"group_items", cap.group_items},
          {"vgprs", cap.vgprs},
          {"trial", trial ? Json(kOutcomes[static_cast<std::size_t>(trial->outcome)]) : Json()},
          {"raised", trial && trial->best ? change_fields(*trial->best, trial->speed_up) : Json()}};
}

Json advice_fields(const Sweep& sweep) {
  if (sweep.baseline().mode == sim::Mode::kFunctional) return {};
  constexpr std::array kActions{"keep", "paste", "regroup", "reserve"};
  const auto [action, run] = recommend(sweep);
  Json fields{{"action", kActions[static_cast<std::size_t>(action)]}, {"text", recommendation_text(sweep)}};
  fields.update(change_fields(*run, sweep.speed_up(*run)));
  return fields;
}

Json check_fields(const sim::CheckReport& report) {
  Json warnings = Json::array();
  for (const sim::CheckFinding& finding : report.findings) {
    warnings.push_back({{"kind", sim::defect_name(finding.defect)},
                        {"offset", finding.code_offset},
                        {"count", finding.count},
                        {"text", finding.heading + finding.text}});
  }
  return {{"checked_groups", report.checked_groups}, {"warnings", warnings}};
}

Json run_fields(const frontend::RunResult& run) {
  const sim::Statistics& statistics = run.statistics;
  Json fields{{"kernel", run.build.kernel.name},
              {"device", run.device.name},
              {"mode", mode_name(run.mode)},
              {"global", run.global},
              {"local", run.local}};
  fields.update(code_fields(run.build.kernel));
  fields.update(allocation_fields(run.demand, run.footprint));
  fields["occupancy"] = occupancy_fields(run.occupancy);
  fields["occupancy"]["achieved_waves_per_cu"] = run.achieved_waves_per_cu();
  fields["cycles"] = statistics.cycles;
  fields["seconds"] = run.mode == sim::Mode::kFunctional ? 0 : run.seconds();
  fields.update(diagnosis_fields(run));
  fields.update(work_fields(statistics));
  fields["output_hash"] = run.output_hash;
  fields["output_complete"] = run.has_complete_output();
  fields["sampling"] = sampling_fields(run);
  if (run.check) fields["check"] = check_fields(*run.check);
  fields["notes"] = notes_tree(run.notes());
  fields["host"] = {{"compile_seconds", run.build.compile_seconds}, {"simulate_seconds", run.simulate_seconds}};
  return fields;
}

Json source_fields(const std::optional<frontend::SourceLine>& source) {
  return {{"file", source ? Json(source->file) : Json()}, {"line", source ? Json(source->line) : Json()}};
}

Json instruction_fields(const ListedInstruction& instruction) {
  Json fields{{"offset", instruction.offset},
              {"text", instruction.text},
              {"label", instruction.label.empty() ? Json() : Json(instruction.label)},
              {"branch_target", or_null(instruction.branch_target)}};
  fields.update(source_fields(instruction.source));
  fields["live_vgprs"] = instruction.live_vgprs;
  fields["live_sgprs"] = instruction.live_sgprs;
  return fields;
}

Json cost_fields(const Costs& costs) {
  Json stalls = Json::object();
  for (const sim::StallReason& reason : sim::stall_reasons()) {
    if (costs.stall(reason.stall) != 0) stalls[reason.key] = costs.stall(reason.stall);
  }
  return {{"count", costs.count},
          {"wave_cycles", costs.wave_cycles()},
          {"stalls", stalls},
          {"caused_wait", costs.caused_wait},
          {"blamed_cycles", costs.blamed_cycles()},
          {"active_lanes", or_null(costs.mean_active_lanes())},
          {"lds_conflict_cycles", costs.lds_conflict_cycles},
          {"cache_lines", costs.cache_lines}};
}

Json profile_fields(const Profile& profile) {
  Json fields{{"is_sample", profile.is_sample}, {"cycles", profile.cycles}, {"total", cost_fields(profile.total)}};
  for (const OriginName& name : kOriginNames) fields["origins"][name.key] = cost_fields(profile.costs_of(name.origin));
  fields["resident"] = {{"bucket_cycles", profile.resident.bucket_cycles}, {"waves", profile.resident.waves}};
  for (const ProfiledLine& line : profile.lines) {
    fields["lines"].emplace_back(source_fields(line.source)).update(cost_fields(line.costs));
  }
  for (const ProfiledInstruction& instruction : profile.instructions) {
    Json& entry = fields["instructions"].emplace_back(instruction_fields(instruction.code));
    entry["origin"] = describe(instruction.origin).key;
    entry.update(cost_fields(instruction.costs));
  }
  return fields;
}

Json setting_fields(const SweepPoint& point) {
  const auto& [vgprs, sgprs] = point.budget;
  return {{"budget", or_null(vgprs   ? vgprs
                             : sgprs ? sgprs
                                     : point.reserve_vgprs)},
          {"vgpr_budget", or_null(vgprs)},
          {"sgpr_budget", or_null(sgprs)},
          {"reserve_vgprs", or_null(point.reserve_vgprs)}};
}

Json lesson_fields(const Lesson& lesson) {
  return {{"name", lesson.name},
          {"number", or_null(lesson.number)},
          {"title", lesson.title},
          {"question", lesson.question}};
}

Json section_fields(const Findings& findings, std::size_t index) {
  const Lesson::Section& section = findings.lesson.sections[index];
  const Findings::Section& found = findings.sections[index];
  Json experiments = Json::array();
  for (const Lesson::Experiment& experiment : section.experiments) {
    experiments.push_back({{"name", experiment.name},
                           {"label", experiment.label},
                           {"command", command_line(experiment.command)},
                           {"result", Json::parse(findings.results.at(experiment.name))}});
  }
  Json claims = Json::array();
  for (const auto& [claim, measured, holds] : found.claims)
    claims.push_back({{"claim", claim}, {"measured", measured}, {"holds", holds}});
  return {{"heading", section.heading},
          {"experiments", experiments},
          {"claims", claims},
          {"text", found.holds() ? Json(found.text) : Json()}};
}

}  // namespace

std::string document(const Json& fields) {
  Json whole{{"schema", kSchema}};
  whole.update(fields);
  return whole.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json notes_tree(std::span<const frontend::Note> notes) {
  Json list = Json::array();
  for (const auto& [kind, text] : notes) list.push_back({{"kind", name(kind)}, {"text", text}});
  return list;
}

Json notes_tree(const PointNotes& notes) {
  Json list = Json::array();
  for (const auto& [launch, kind, text] : notes.entries())
    list.push_back({{"kind", kind}, {"text", text}, {"launch", launch}});
  return list;
}

Json run_tree(const frontend::RunResult& run, const Profile* profile) {
  Json fields = run_fields(run);
  if (profile != nullptr) fields["profile"] = profile_fields(*profile);
  return fields;
}

std::string run_json(const frontend::RunResult& run, const Profile* profile, const Experiments& experiments) {
  Json fields = run_tree(run, profile);
  fields.update(diagnosis_fields(run, experiments));
  if (const std::optional<RegisterCap> cap = register_cap(run))
    fields["register_cap"] = cap_fields(*cap, experiments.cap_trial);
  for (const WhatIf& outcome : experiments.what_ifs) fields["what_if"].push_back(what_if_fields(outcome));
  return document(fields);
}

std::string sweep_json(const Sweep& sweep) {
  Json points;
  for (const SweepPoint& point : sweep.points) {
    Json& fields = points.emplace_back(setting_fields(point));
    fields["status"] = point.run ? "ok" : point.failure;
    if (!point.run) {
      fields["notes"] = notes_tree(point.notes);
      continue;
    }
    fields["attribute"] = point.run->build.attribute;
    fields["speed_up"] = sweep.speed_up(*point.run);
    fields["same_as"] = or_null(point.same_as);
    fields["schema"] = kSchema;
    fields.update(run_fields(*point.run));
  }
  Json best = setting_fields(sweep.points[sweep.best]);
  best["attribute"] = sweep.best_run().build.attribute;
  best["point"] = sweep.best;
  return document({{"points", points},
                   {"best", best},
                   {"advice", advice_fields(sweep)},
                   {"register_cap", sweep.cap ? cap_fields(*sweep.cap, sweep.cap_trial) : Json()},
                   {"verdict", fmt::format("{}", fmt::join(verdict(sweep), " "))},
                   {"same_output", sweep.differing_outputs().empty()},
                   {"notes", notes_tree(sweep.notes())}});
}

std::string summary_json(const frontend::Summary& summary, const frontend::SessionSettings& settings) {
  const sim::Device& device = settings.device.device;
  Json kernels = Json::array();
  std::vector<frontend::Note> notes;
  for (const frontend::KernelTally& tally : summary.kernels()) {
    kernels.push_back(tally_fields(tally, device));
    add_new_notes(notes, kernel_notes(tally, settings.budget));
  }
  Json skipped = Json::array();
  for (const auto& [what, launches] : summary.skipped())
    skipped.push_back({{"kernel", what.kernel}, {"reason", what.reason}, {"launches", launches}});
  const Json capture{{"folder", settings.capture.folder}, {"saved", summary.saved()}, {"skipped", skipped}};
  return document({{"device", device.name},
                   {"mode", mode_name(settings.run.mode)},
                   {"vgpr_budget", or_null(settings.budget.vgprs)},
                   {"sgpr_budget", or_null(settings.budget.sgprs)},
                   {"launches", summary.launches()},
                   {"seconds", summary.seconds()},
                   {"kernels", kernels},
                   {"notes", notes_tree(notes)},
                   {"capture", settings.capture.folder.empty() ? Json() : capture}});
}

std::string residency_json(const Residency& residency, const std::optional<Listing>& listing) {
  Json fields = occupancy_fields(residency.occupancy);
  fields["device"] = residency.device.name;
  fields.update(listing ? listing_fields(*listing) : demand_fields(residency.demand));
  fields.update(allocation_fields(residency.demand, residency.footprint));
  fields["group_items"] = residency.demand.group_items;
  fields["for_next_group"] = residency.for_next_group ? demand_fields(*residency.for_next_group) : Json();
  fields["wave_cap"] = residency.device.dispatch_wave_cap == 0 ? Json() : Json(residency.device.dispatch_wave_cap);
  return document(fields);
}

std::string listing_json(const Listing& listing) {
  Json fields = listing_fields(listing);
  fields["target"] = listing.build.object->target().name;
  for (const ListedFunction& listed : listing.functions) {
    for (const ListedInstruction& instruction : listed.instructions) {
      fields["instructions"]
          .emplace_back(Json{{"function", listed.function.name}})
          .update(instruction_fields(instruction));
    }
  }
  return document(fields);
}

std::string lessons_json(const std::vector<Lesson>& lessons) {
  Json list = Json::array();
  for (const Lesson& lesson : lessons) list.push_back(lesson_fields(lesson));
  return document({{"lessons", list}});
}

std::string lesson_json(const Findings& findings) {
  const Lesson& lesson = findings.lesson;
  Json fields = lesson_fields(lesson);
  fields["holds"] = findings.holds();
  fields["sections"] = Json::array();
  for (std::size_t index = 0; index < lesson.sections.size(); ++index)
    fields["sections"].push_back(section_fields(findings, index));
  fields["try"] = {{"text", lesson.exercise}, {"command", command_line(lesson.exercise_command)}};
  return document(fields);
}

std::string devices_json(const std::vector<frontend::DeviceFile>& devices) {
  Json list;
  for (const frontend::DeviceFile& file : devices) {
    const sim::Device& device = file.device;
    Json parameters;
    for (const sim::Choice& choice : sim::choices()) parameters[choice.key] = device.*choice.field;
    for (const sim::Parameter& parameter : sim::parameters()) {
      std::visit([&](auto field) { parameters[parameter.key] = device.*field; }, parameter.field);
    }
    list.push_back({{"name", device.name},
                    {"chip", file.chip},
                    {"target", device.target->name},
                    {"description", file.description},
                    {"checked_against", file.checked_against},
                    {"parameters", parameters}});
  }
  return document({{"devices", list}});
}

}  // namespace gcnsim::tools
