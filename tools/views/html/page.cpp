// Gathers the data that the page's scripts show. page/types.d.ts declares its shape.
#include "tools/views/html/page.h"

#include <map>

#include <nlohmann/json.hpp>

#include "tools/analysis/utilisation.h"
#include "tools/views/html/document.h"
#include "tools/views/json.h"
#include "tools/views/source_files.h"
#include "tools/views/team_report.h"
#include "tools/wording/diagnosis_text.h"
#include "tools/wording/phrases.h"
#include "tools/wording/verdict.h"

namespace gcnsim::tools {
namespace {

using PageData = nlohmann::ordered_json;

// What the terminal calls the keys of the JSON documents.
PageData glossary_data() {
  PageData glossary;
  for (const sim::StallReason& reason : sim::stall_reasons())
    glossary["stalls"].push_back({{"key", reason.key}, {"label", reason.label}, {"meaning", reason.meaning}});
  for (const OriginName& origin : kOriginNames) glossary["origins"][origin.key] = origin.label;
  for (const Idealisation& ideal : idealisations()) glossary["lifts"][ideal.key] = ideal.label;
  return glossary;
}

// What a run's JSON document leaves out. `experiments` is null for a run within a sweep or an article.
PageData run_facts(const frontend::RunResult& run, const Experiments* experiments = nullptr) {
  PageData facts{{"waves_per_simd", static_cast<double>(run.occupancy.waves_per_cu) / run.device.cu_simds},
                 {"limiter", limiter_label(run.occupancy.limiter)},
                 {"spilled_vgprs", run.build.kernel.spilled_vgprs},
                 {"diagnosis", nullptr},
                 {"device",
                  {{"cus", run.device.cus},
                   {"simds", run.device.cu_simds},
                   {"wave_slots", run.device.simd_wave_slots},
                   {"vgprs", run.device.simd_vgprs},
                   {"sgprs", run.device.simd_sgprs},
                   {"lds_bytes", run.device.lds_kib * 1024}}}};
  if (run.mode == sim::Mode::kFunctional) return facts;
  const DiagnosisText diagnosis = experiments != nullptr ? diagnosis_text(run, *experiments) : diagnosis_text(run);
  facts["diagnosis"] = {{"headline", diagnosis.headline},
                        {"evidence", diagnosis.evidence},
                        {"advice", experiments != nullptr ? diagnosis.advice_and_commands() : diagnosis.advice}};
  const Utilisation use = utilisation(run);
  for (const ResourceUse& unit : use.resources)
    if (unit.is_worth_showing()) facts["units"][unit.key] = unit.label;
  for (const CacheUse& cache : use.caches) facts["caches"][cache.key] = cache.label;
  return facts;
}

PageData sources_data(const Profile& profile) {
  SourceFiles files;
  std::map<std::string, std::vector<std::string>> sources;
  for (const ProfiledLine& line : profile.lines) {
    if (line.source) sources.try_emplace(line.source->file, files.lines_of(line.source->file));
  }
  return sources;
}

PageData wave_data(const RecordedWave& wave) {
  PageData stretches = PageData::array();
  for (const Stretch& stretch : wave.stretches) {
    PageData& entry = stretches.emplace_back(PageData{stretch.start, stretch.reason, stretch.instruction});
    if (stretch.awaited) entry.push_back(*stretch.awaited);
  }
  return {{"number", wave.number},
          {"launch", wave.launch},
          {"group", wave.group},
          {"cu", wave.cu},
          {"simd", wave.simd},
          {"slot", wave.slot},
          {"start", wave.start},
          {"end", wave.end},
          {"recorded_until", wave.stretches.empty() ? 0 : wave.stretches.back().end()},
          {"stretches", std::move(stretches)}};
}

// The first launch's instructions are in its profile.
PageData recorded_launch_data(const ObservedRun& observed, std::size_t launch) {
  const sim::Footprint& held = observed.recording->held[launch];
  PageData instructions = PageData::array();
  for (const ProfiledInstruction& instruction : observed.profile_of(launch).instructions)
    if (launch != 0) instructions.push_back({{"text", instruction.code.text}});
  return {{"label", observed.run.launches.empty() ? "" : launch_letter(launch)},
          {"kernel", observed.kernel_of(launch)},
          {"vgprs", held.vgprs},
          {"sgprs", held.sgprs},
          {"lds_bytes", held.lds_bytes},
          {"instructions", instructions}};
}

PageData recording_data(const ObservedRun& observed) {
  const Recording& recording = observed.recording.value();
  PageData waves = PageData::array();
  for (const RecordedWave& wave : recording.waves) waves.push_back(wave_data(wave));
  PageData launches;
  for (std::size_t launch = 0; launch < recording.held.size(); ++launch)
    launches.push_back(recorded_launch_data(observed, launch));
  return {{"cus", recording.cus},
          {"start", recording.start},
          {"end", recording.end},
          {"launches", std::move(launches)},
          {"waves", std::move(waves)}};
}

PageData run_data(const ObservedRun& observed, const Experiments* experiments = nullptr) {
  const Profile* profile = observed.profile ? &*observed.profile : nullptr;
  return {{"type", "run"},
          {"result", investigation_tree(observed.run, profile, experiments != nullptr ? *experiments : Experiments())},
          {"facts", run_facts(observed.run, experiments)},
          {"sources", profile != nullptr ? sources_data(*profile) : PageData::object()},
          {"recording", observed.recording ? recording_data(observed) : PageData()}};
}

struct BlockData {
  PageData operator()(const Article::Heading& heading) const { return {{"type", "heading"}, {"text", heading.text}}; }
  PageData operator()(const Article::Paragraph& prose) const { return {{"type", "paragraph"}, {"text", prose.text}}; }
  PageData operator()(const Article::Code& code) const { return {{"type", "code"}, {"text", code.text}}; }
  PageData operator()(const Article::Run& run) const { return run_data(*run.run); }

  PageData operator()(const Article::Table& table) const {
    PageData columns = PageData::array();
    for (const Table::Column& column : table.columns)
      columns.push_back({{"title", column.title}, {"numeric", column.align == Table::kRight}});
    return {{"type", "table"}, {"columns", columns}, {"rows", table.rows}};
  }

  PageData operator()(const Article::Chart& chart) const {
    PageData series = PageData::array();
    for (const auto& [name, values] : chart.series) series.push_back({{"name", name}, {"values", values}});
    return {{"type", "chart"},
            {"kind", chart.kind == Article::Chart::Kind::kBars ? "bars" : "lines"},
            {"title", chart.title},
            {"category_label", chart.category_label},
            {"categories", chart.categories},
            {"unit", chart.unit},
            {"series", series}};
  }

  PageData operator()(const Article::Scatter& chart) const {
    PageData marks = PageData::array();
    for (const auto& [x, y, label] : chart.marks) marks.push_back({{"x", x}, {"y", y}, {"label", label}});
    return {{"type", "scatter"},
            {"title", chart.title},
            {"x_label", chart.x_label},
            {"unit", chart.unit},
            {"marks", marks}};
  }
};

std::string page_of(std::string_view title, std::string_view subtitle, PageData blocks) {
  const PageData page{
      {"title", title}, {"subtitle", subtitle}, {"glossary", glossary_data()}, {"blocks", std::move(blocks)}};
  return html_document(page.dump(-1, ' ', false, PageData::error_handler_t::replace));
}

}  // namespace

std::string run_html(const ObservedRun& observed, const Experiments& experiments) {
  PageData blocks = PageData::array();
  if (!observed.run.launches.empty())
    for (const Article::Block& block : team_blocks(observed.run)) blocks.push_back(std::visit(BlockData{}, block));
  blocks.push_back(run_data(observed, &experiments));
  return page_of(observed.run.build.kernel.name, launch_heading(observed.run), std::move(blocks));
}

std::string sweep_html(const Sweep& sweep, const std::optional<ObservedRun>& best) {
  PageData labels = PageData::array();
  PageData facts = PageData::array();
  for (const SweepPoint& point : sweep.points) {
    labels.push_back(point_label(point));
    facts.push_back(point.run ? run_facts(*point.run) : PageData());
  }
  const PageData block{{"type", "sweep"},
                       {"result", sweep_tree(sweep)},
                       {"verdict", verdict(sweep)},
                       {"labels", labels},
                       {"facts", facts},
                       {"best", best ? run_data(*best) : PageData()}};
  return page_of(sweep.baseline().build.kernel.name + ": which register budget is fastest?",
                 launch_heading(sweep.baseline()), PageData::array({block}));
}

std::string article_html(const Article& article) {
  PageData blocks = PageData::array();
  for (const Article::Block& block : article.blocks) blocks.push_back(std::visit(BlockData{}, block));
  return page_of(article.title, "", std::move(blocks));
}

}  // namespace gcnsim::tools
