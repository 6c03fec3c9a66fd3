#include "tools/views/json.h"

#include <nlohmann/json.hpp>

#include "tools/results/fields.h"
#include "tools/results/row.h"
#include "tools/views/advice_report.h"
#include "tools/views/lesson_article.h"
#include "tools/views/program_report.h"
#include "tools/wording/diagnosis_text.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

Json demand_fields(const sim::Demand& demand) {
  return {{"vgprs", demand.vgprs}, {"sgprs", demand.sgprs}, {"lds_bytes", demand.lds_bytes}};
}

Json listing_fields(const Listing& listing) {
  Json fields{{"kernel", listing.build.kernel.name}};
  fields.update(code_fields().of(listing.build.kernel));
  fields["code_bytes_with_callees"] = listing.code_bytes();
  fields["peak_live_vgprs"] = listing.peak(&ListedInstruction::live_vgprs).live_vgprs;
  fields["peak_live_agprs"] = listing.peak(&ListedInstruction::live_agprs).live_agprs;
  fields["peak_live_sgprs"] = listing.peak(&ListedInstruction::live_sgprs).live_sgprs;
  fields["notes"] = notes_tree(listing.build.notes);
  return fields;
}

// The diagnosis that covers most of a kernel's time, as `run` gives it for the longest of those launches.
Json bottleneck_fields(const KernelTally& tally, const ProgramSummary& summary) {
  const KernelTally::Bound* bound = tally.main_bound();
  if (bound == nullptr)
    return {{"bottleneck", nullptr}, {"bottleneck_share", nullptr}, {"verdict", nullptr}, {"verdict_launch", nullptr}};
  const DiagnosisText diagnosis = diagnosis_text(summary.as_run(tally, bound->longest));
  return {{"bottleneck", name(diagnosis.bottleneck)},
          {"bottleneck_share", share_of(bound->seconds, tally.seconds)},
          {"verdict", diagnosis.text()},
          {"verdict_launch", bound->longest.occurrence}};
}

Json capture_fields(const ProgramSummary& summary) {
  const std::filesystem::path& folder = summary.settings().capture.folder;
  if (!summary.settings().capture.is_kept()) return {};
  Json files = Json::array();
  for (const auto& [file, hash] : summary.first_saved_files())
    files.push_back({{"file", file}, {"output_hash", hash.empty() ? Json() : Json(hash)}});
  Json skipped = Json::array();
  for (const auto& [reason, kernels] : summary.skipped()) {
    for (const auto& [kernel, launches] : kernels)
      skipped.push_back({{"kernel", kernel}, {"reason", reason}, {"launches", launches}});
  }
  return {{"folder", folder}, {"saved", summary.saved()}, {"files", files}, {"skipped", skipped}};
}

Json tally_fields(const KernelTally& tally, double all_seconds) {
  const frontend::KernelShape& shape = tally.shape;
  const sim::Device& device = *tally.device;
  const sim::Statistics& statistics = tally.statistics;
  Json fields{{"kernel", tally.name},
              {"selector", frontend::tagged_name(tally.name)},
              {"device", device.name},
              {"launches", tally.launches},
              {"estimates", tally.estimates},
              {"overlapped", tally.overlapped},
              {"faults", tally.faults},
              {"first_fault", tally.faults != 0 ? Json(tally.first_fault) : Json()},
              {"overruns", tally.overruns},
              {"first_overrun", tally.overruns != 0 ? Json(tally.first_overrun) : Json()},
              {"group_items", shape.demand.group_items},
              {"vgprs", shape.vgprs},
              {"agprs", shape.agprs},
              {"sgprs", shape.sgprs},
              {"spilled_vgprs", shape.spilled_vgprs},
              {"spilled_sgprs", shape.spilled_sgprs},
              {"scratch_bytes", shape.scratch_bytes}};
  fields.update(allocation_fields().of({shape.demand, tally.footprint}));
  fields["occupancy"] = occupancy_fields().of(tally.occupancy);
  fields["occupancy"]["achieved_waves_per_cu"] = statistics.achieved_waves_per_cu(device.cus);
  fields["cycles"] = statistics.cycles;
  fields["seconds"] = tally.seconds;
  fields["share"] = share_of(tally.seconds, all_seconds);
  fields["longest_launch"] = tally.longest.occurrence;
  fields["main_stall"] = statistics.wave_cycles != 0 ? Json(main_stall_reason(statistics).key) : Json();
  fields.update(work_fields().of(statistics));
  return fields;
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

std::string summary_json(const ProgramSummary& summary, const std::optional<ProgramAdvice>& advice) {
  const frontend::SessionSettings& settings = summary.settings();
  const double seconds = summary.seconds();
  Json kernels = Json::array();
  for (const KernelTally* tally : summary.kernels())
    kernels.emplace_back(tally_fields(*tally, seconds)).update(bottleneck_fields(*tally, summary));
  return document({{"device", summary.devices().front()->name},
                   {"mode", mode_name(settings.run.mode)},
                   {"vgpr_budget", or_null(settings.budget.vgprs)},
                   {"sgpr_budget", or_null(settings.budget.sgprs)},
                   {"launches", summary.launches()},
                   {"seconds", seconds},
                   {"kernels", kernels},
                   {"notes", notes_tree(program_notes(summary))},
                   {"refusal", or_null(summary.refusal())},
                   {"capture", capture_fields(summary)},
                   {"advice", advice ? advice_tree(*advice) : Json()}});
}

std::string residency_json(const Residency& residency, const std::optional<Listing>& listing) {
  Json fields = occupancy_fields().of(residency.occupancy);
  fields["device"] = residency.device.name;
  fields.update(listing ? listing_fields(*listing) : demand_fields(residency.demand));
  fields["vgprs"] = residency.used.vgprs;
  fields["agprs"] = residency.used.agprs;
  fields.update(allocation_fields().of({residency.demand, residency.footprint}));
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
          .update(instruction_fields().of(instruction));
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
    for (const sim::Parameter& parameter : sim::parameters())
      parameters[parameter.key] = value_json(parameter_value(parameter, device));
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
