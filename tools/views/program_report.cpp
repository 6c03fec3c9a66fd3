#include "tools/views/program_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

#include "frontend/runtime/session/kernel_selection.h"
#include "frontend/support/strings.h"
#include "tools/text/text.h"
#include "tools/views/lesson_article.h"
#include "tools/wording/diagnosis_text.h"
#include "tools/wording/kernel_labels.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

std::string launch_count(std::uint64_t launches) {
  return grouped(launches) + (launches == 1 ? " launch" : " launches");
}

std::string spills_cell(const frontend::KernelShape& shape) {
  std::vector<std::string> spills;
  if (shape.spilled_vgprs != 0) spills.push_back(fmt::format("{} V", shape.spilled_vgprs));
  if (shape.spilled_sgprs != 0) spills.push_back(fmt::format("{} S", shape.spilled_sgprs));
  return spills.empty() ? "-" : fmt::to_string(fmt::join(spills, ", "));
}

// Why another register budget may be faster; empty if nothing suggests that.
std::string register_trouble(const KernelTally& tally) {
  if (tally.faults == tally.launches) return {};
  std::vector<std::string> spills;
  if (tally.shape.spilled_vgprs != 0) spills.push_back(counted(tally.shape.spilled_vgprs, "VGPR"));
  if (tally.shape.spilled_sgprs != 0) spills.push_back(counted(tally.shape.spilled_sgprs, "SGPR"));
  if (!spills.empty()) return "spills " + listed(spills);
  if (tally.statistics.counters.agpr_spill_instructions != 0) return "spills to AGPRs";
  const sim::Limiter limiter = tally.occupancy.limiter;
  if (limiter != sim::Limiter::kVgprs && limiter != sim::Limiter::kSgprs) return {};
  return fmt::format("is held to {} per CU by its {}", counted(tally.occupancy.waves_per_cu, "wave"),
                     limiter_label(limiter));
}

class ProgramReporter {
 public:
  explicit ProgramReporter(const ProgramSummary& summary, std::span<const std::string> command = {})
      : summary_(summary), command_(command) {
    std::set<std::string> names;
    for (const KernelTally* tally : kernels_) names.insert(tally->name);
    labels_ = kernel_labels(names);
  }

  std::vector<frontend::Note> notes() const {
    using enum frontend::Note::Kind;
    const frontend::Budget& budget = summary_.settings().budget;
    std::vector<frontend::Note> all;
    for (const KernelTally* tally : kernels_) {
      const frontend::KernelShape& shape = tally->shape;
      std::vector<frontend::Note> own;
      if (tally->overruns != 0)
        own.push_back({kOverrun, fmt::format("{} of {} overran a buffer or LDS. The first overrun: {}",
                                             launch_count(tally->overruns), label_of(*tally), tally->first_overrun)});
      const int vgprs = sim::combined_vgprs(tally->device->target->registers.agprs, shape.vgprs, shape.agprs);
      if (vgprs > budget.vgprs.value_or(vgprs) || shape.sgprs > budget.sgprs.value_or(shape.sgprs))
        own.push_back({kBudget, fmt::format("{} did not keep to the budget.", label_of(*tally))});
      if (tally->overlapped != 0)
        own.push_back({kOverlap, fmt::format("{} of {} shared the device with other kernels, so their times overlap.",
                                             launch_count(tally->overlapped), label_of(*tally))});
      add_new_notes(all, own);
    }
    return all;
  }

  std::string text() const {
    constexpr int kMostSweeps = 3;
    std::string text = fmt::format("gcnsim: {}\n", totals());
    if (!kernels_.empty()) {
      const Article::Table cells = table_of({name_columns(), time_columns(), occupancy_columns(), bound_columns()});
      Table table(cells.columns);
      for (const std::vector<std::string>& row : cells.rows) table.add(row);
      text += table.text();
    }
    text += remarks();
    int sweeps = 0;
    for (const KernelTally* tally : kernels_) {
      const std::string trouble = register_trouble(*tally);
      if (trouble.empty() || summary_.settings().advises || ++sweeps > kMostSweeps) continue;
      text += paragraph(fmt::format("{} {}. {}", label_of(*tally), trouble, sweep_invitation(*tally)));
      for (const std::string& line : sweep_commands(*tally)) text += "  " + line + '\n';
    }
    return text;
  }

  Article article() const {
    constexpr std::size_t kMostSections = 50;
    Article page{.title = "The kernels of " + std::filesystem::path(command_.front()).filename().string()};
    std::vector<Article::Block>& blocks = page.blocks;
    blocks.emplace_back(Article::Paragraph{totals() + '.'});
    if (summary_.refusal()) blocks.emplace_back(Article::Code{*summary_.refusal()});
    if (const std::string lines = remarks(); !lines.empty()) blocks.emplace_back(Article::Code{lines});
    if (kernels_.empty()) return page;
    blocks.emplace_back(share_chart());
    blocks.emplace_back(table_of({name_columns(), time_columns(), bound_columns()}));
    blocks.emplace_back(Article::Heading{"Registers and occupancy"});
    blocks.emplace_back(table_of({name_columns(), occupancy_columns()}));
    for (std::size_t rank = 0; rank < std::min(kernels_.size(), kMostSections); ++rank) add_section(blocks, rank);
    return page;
  }

 private:
  using Row = const KernelTally&;
  struct Column {
    Table::Column heading;
    std::function<std::string(Row)> cell;
  };
  using Columns = std::vector<Column>;

  const std::string& label_of(Row tally) const { return labels_.at(tally.name); }

  DiagnosisText verdict_on(Row tally) const {
    return diagnosis_text(summary_.as_run(tally, tally.main_bound()->longest));
  }

  std::string totals() const {
    std::vector<std::string> devices;
    for (const sim::Device* device : summary_.devices())
      devices.push_back(fmt::format("{} ({})", device->name, device->target->name));
    return fmt::format("{} on {}{}", launch_count(summary_.launches()), listed(devices),
                       summary_.is_timed() && !kernels_.empty() ? " took " + duration(seconds_) : "");
  }

  Columns name_columns() const {
    Columns columns{{{"kernel"}, [this](Row row) { return label_of(row); }}};
    if (summary_.devices().size() > 1) columns.push_back({{"device"}, [](Row row) { return row.device->name; }});
    return columns;
  }

  Columns time_columns() const {
    const Column launches{{"launches", Table::kRight}, [](Row row) { return grouped(row.launches); }};
    if (!summary_.is_timed())
      return {launches,
              {{"instructions", Table::kRight}, [](Row row) { return grouped(row.statistics.instructions); }}};
    return {launches,
            {{"time", Table::kRight}, [](Row row) { return duration(row.seconds); }},
            {{"share", Table::kRight}, [this](Row row) { return percent(row.seconds, seconds_); }}};
  }

  Columns occupancy_columns() const {
    constexpr Table::Align kRight = Table::kRight;
    Columns columns{{{"group", kRight}, [](Row row) { return fmt::to_string(row.shape.demand.group_items); }},
                    {{"VGPRs", kRight}, [](Row row) { return fmt::to_string(row.shape.vgprs); }},
                    {{"SGPRs", kRight}, [](Row row) { return fmt::to_string(row.shape.sgprs); }},
                    {{"spills", kRight}, [](Row row) { return spills_cell(row.shape); }},
                    {{"scratch", kRight}, [](Row row) { return byte_size(row.shape.scratch_bytes); }},
                    {{"LDS", kRight}, [](Row row) { return byte_size(row.shape.demand.lds_bytes); }},
                    {{"waves/SIMD", kRight}, [](Row row) { return waves_per_simd(row.occupancy, *row.device); }},
                    {{"limited by"}, [](Row row) { return std::string(limiter_label(row.occupancy.limiter)); }}};
    if (std::ranges::any_of(kernels_, [](const KernelTally* tally) { return tally->shape.agprs != 0; }))
      columns.insert(columns.begin() + 2, {{"AGPRs", kRight}, [](Row row) { return fmt::to_string(row.shape.agprs); }});
    return columns;
  }

  Columns bound_columns() const {
    if (!summary_.is_timed()) return {};
    return {{{"bound by"}, [this](Row row) -> std::string {
               const KernelTally::Bound* bound = row.main_bound();
               if (bound == nullptr) return "-";
               const std::string share = percent(bound->seconds, row.seconds);
               return verdict_on(row).bound_by + (share == "100%" ? "" : fmt::format(" ({})", share));
             }}};
  }

  Article::Table table_of(std::initializer_list<Columns> parts) const {
    Article::Table table;
    table.rows.resize(kernels_.size());
    for (const Columns& part : parts) {
      for (const auto& [heading, cell] : part) {
        table.columns.push_back(heading);
        for (std::size_t rank = 0; rank < kernels_.size(); ++rank) table.rows[rank].push_back(cell(*kernels_[rank]));
      }
    }
    return table;
  }

  std::string remarks() const {
    std::string text;
    std::uint64_t estimates = 0;
    for (const KernelTally* tally : kernels_) {
      estimates += tally->estimates;
      if (tally->faults == 0) continue;
      text += fmt::format("{} of {} failed, the first with: {}\n", launch_count(tally->faults), label_of(*tally),
                          first_line(tally->first_fault));
    }
    for (const frontend::Note& note : notes()) text += note.text + '\n';
    if (estimates != 0)
      text += fmt::format("Sampled {}: the times are estimates, and the results are incomplete.\n",
                          launch_count(estimates));
    return summary_.settings().capture.is_kept() ? text + capture_remarks() : text;
  }

  std::string capture_remarks() const {
    constexpr std::size_t kMostNamed = 5;
    std::string text =
        fmt::format("Captured {} in {}\n", launch_count(summary_.saved()), summary_.settings().capture.folder.string());
    for (const auto& [reason, kernels] : summary_.skipped()) {
      const auto line = [&, &why = reason](std::uint64_t launches, const std::string& whose) {
        text += fmt::format("  Skipped {} of {}: {}\n", launch_count(launches), whose, why);
      };
      std::uint64_t all = 0;
      for (const auto& [kernel, launches] : kernels) {
        if (kernels.size() <= kMostNamed) line(launches, labels_.at(kernel));
        all += launches;
      }
      if (kernels.size() > kMostNamed) line(all, counted(kernels.size(), "kernel"));
    }
    return text;
  }

  static std::string sweep_invitation(Row tally) {
    return fmt::format("To find its fastest register budget, {}{}:",
                       tally.longest_saved_file.empty() ? "capture its longest launch and sweep that"
                                                        : "sweep its longest captured launch",
                       tally.longest.traits.dialect == frontend::Dialect::kHip ? " against its source file" : "");
  }

  // The shortest word that makes --capture-kernel take this kernel and no other of the program's.
  std::string selector_of(Row tally) const {
    const std::string stem = frontend::file_stem(tally.name);
    const auto is_selected = [&](const std::string& name) { return frontend::selects(stem, {.name = name}); };
    const bool is_exact = std::ranges::all_of(
        labels_, [&](const auto& entry) { return is_selected(entry.first) == (entry.first == tally.name); });
    return is_exact ? stem : frontend::tagged_name(tally.name);
  }

  std::vector<std::string> sweep_commands(Row tally) const {
    std::vector<std::string> lines;
    CommandWords capture{"exec"};
    std::filesystem::path folder;
    for (const auto& [name, value] : summary_.options().given) {
      if (name == "capture") folder = value;
      if (name == "device" || name == "set" || name == "compiler") capture.insert(capture.end(), {"--" + name, value});
    }
    std::string file = tally.longest_saved_file;
    if (file.empty()) {
      const std::string selector = selector_of(tally);
      const std::string occurrence = fmt::to_string(tally.longest.occurrence);
      folder = fmt::format("{}-launch-{}", frontend::replaced(selector, "#", "-"), occurrence);
      file = frontend::launch_file_name(1, frontend::file_stem(tally.name));
      capture.insert(capture.end(),
                     {"--capture", folder, "--capture-kernel", selector, "--capture-launch", occurrence, "--"});
      capture.insert(capture.end(), command_.begin(), command_.end());
      lines.push_back(command_line(capture));
    }
    CommandWords sweep{"sweep", folder / file};
    if (tally.longest.traits.dialect == frontend::Dialect::kHip) sweep.insert(sweep.end(), {"--source", "FILE.hip"});
    lines.push_back(command_line(sweep));
    return lines;
  }

  Article::Chart share_chart() const {
    constexpr std::size_t kMostBars = 12;
    const bool timed = summary_.is_timed();
    const auto amount = [&](Row row) { return timed ? row.seconds : static_cast<double>(row.statistics.instructions); };
    double whole = 0;
    for (const KernelTally* tally : kernels_) whole += amount(*tally);
    Article::Chart chart{.title = timed ? "Where the time goes" : "Where the instructions are",
                         .category_label = "kernel",
                         .unit = timed ? "% of the kernels' time" : "% of all instructions",
                         .series = {{.name = "share"}}};
    std::vector<double>& shares = chart.series.front().values;
    for (const KernelTally* tally : kernels_) {
      const std::size_t rank = shares.size();
      if (rank < kMostBars) {
        const bool is_rest = rank + 1 == kMostBars && kernels_.size() > kMostBars;
        chart.categories.push_back(is_rest ? counted(kernels_.size() - rank, "other") : ranked_label(rank));
        shares.push_back(0);
      }
      shares.back() += 100 * share_of(amount(*tally), whole);
    }
    return chart;
  }

  std::string ranked_label(std::size_t rank) const {
    return fmt::format("{}. {}", rank + 1, label_of(*kernels_[rank]));
  }

  void add_section(std::vector<Article::Block>& blocks, std::size_t rank) const {
    Row tally = *kernels_[rank];
    blocks.emplace_back(Article::Heading{ranked_label(rank)});
    if (label_of(tally) != tally.name) blocks.emplace_back(Article::Code{tally.name});
    blocks.emplace_back(
        Article::Paragraph{fmt::format("Occupancy: {}.", occupancy_summary(tally.occupancy, *tally.device))});
    if (const KernelTally::Bound* bound = tally.main_bound()) {
      std::string verdict = verdict_on(tally).text();
      if (tally.launches > 1)
        verdict += fmt::format(
            " This is the verdict on launch {}, of {} work-items, which took {}. The same limit binds {} of {}, with "
            "{} of the kernel's time.",
            grouped(bound->longest.occurrence), extent(bound->longest.global), duration(bound->longest.seconds),
            grouped(bound->launches), launch_count(tally.launches), percent(bound->seconds, tally.seconds));
      blocks.emplace_back(Article::Paragraph{verdict});
    }
    if (const std::string trouble = register_trouble(tally); !trouble.empty() && !summary_.settings().advises) {
      blocks.emplace_back(Article::Paragraph{fmt::format("The kernel {}. {}", trouble, sweep_invitation(tally))});
      blocks.emplace_back(Article::Code{fmt::to_string(fmt::join(sweep_commands(tally), "\n"))});
    }
  }

  const ProgramSummary& summary_;
  std::span<const std::string> command_;
  std::vector<const KernelTally*> kernels_ = summary_.kernels();
  double seconds_ = summary_.seconds();
  std::map<std::string, std::string> labels_;
};

}  // namespace

std::vector<frontend::Note> program_notes(const ProgramSummary& summary) { return ProgramReporter(summary).notes(); }

std::string summary_text(const ProgramSummary& summary, const std::vector<std::string>& command) {
  return ProgramReporter(summary, command).text();
}

Article summary_article(const ProgramSummary& summary, const std::vector<std::string>& command) {
  return ProgramReporter(summary, command).article();
}

}  // namespace gcnsim::tools
