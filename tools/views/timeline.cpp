#include <fmt/format.h>

#include <algorithm>

#include "tools/text/text.h"
#include "tools/views/observations.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

using sim::Cycle;
using sim::Stall;

constexpr int kBlockColumns = 64;
constexpr int kColumnsPerTick = 16;
constexpr std::string_view kTimelineRow = "{:>4} {:>4} {:>5}  {:{}}  {}";

// The timeline's marks, in the order of Stall. A lower-case letter means waiting for the unit of that capital.
constexpr std::string_view kStallMarks = "=vsml.,:'|fjz_txr";
static_assert(kStallMarks.size() == sim::kStallReasons);

char issue_mark(isa::Cost cost) {
  using enum isa::Cost;
  if (cost == kMatrix) return 'X';
  if (cost < kScalar) return 'V';
  if (cost == kBranch) return 'J';
  if (cost <= kClock) return 'S';
  if (cost <= kVectorCache) return 'M';
  if (cost <= kLdsCrossbar) return 'L';
  if (cost == kBarrier) return 'B';
  return cost == kEnd ? 'E' : 'W';
}

std::string timeline_legend(const frontend::RunResult& run) {
  const bool has_matrix_unit = run.device.target->has(isa::Feature::kMatrix);
  constexpr std::size_t kPerRow = 5;
  std::vector<std::string> entries{"V vector ALU",  "S scalar",  "M vector memory", "L LDS",          "J jump",
                                   "W wait or nop", "B barrier", "E end",           "= still issuing"};
  if (has_matrix_unit) entries.emplace_back("X matrix");
  entries.resize(2 * kPerRow);
  for (const sim::StallReason& reason : sim::stall_reasons().subspan(1)) {
    if (reason.stall == Stall::kMatrixBusy && !has_matrix_unit) continue;
    if (reason.stall == Stall::kRegisterFile && run.statistics.stall(reason.stall) == 0) continue;
    entries.push_back(fmt::format("{} {}", kStallMarks[static_cast<std::size_t>(reason.stall)], reason.label));
  }
  std::string text;
  for (std::size_t first = 0; first < entries.size(); first += kPerRow) {
    std::string row = fmt::format("{:8}", first == 0 ? "Issues:" : first == 2 * kPerRow ? "Stalls:" : "");
    for (std::size_t at = first; at < std::min(entries.size(), first + kPerRow); ++at) {
      row += fmt::format("{:17}", entries[at]);
    }
    text += row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

// Draws a column for each round of SIMD issue turns. That loses nothing, as a wave changes state only in its turn.
class TimelinePainter {
 public:
  explicit TimelinePainter(const ObservedRun& observed)
      : observed_(observed), recording_(observed.recording.value()), turn_(observed.run.device.cu_simds) {}

  std::string paint(int cu) const {
    std::vector<const RecordedWave*> waves;
    for (const RecordedWave& wave : recording_.waves) {
      if (wave.cu == cu) waves.push_back(&wave);
    }
    if (waves.empty()) return fmt::format("\nCU {} holds no wave in this time.\n", cu);
    std::ranges::stable_sort(waves, {}, [](const RecordedWave* wave) { return std::pair(wave->simd, wave->slot); });

    std::string text;
    for (Cycle from = recording_.start; from < recording_.end; from += kBlockColumns * turn_) {
      std::string rows;
      for (const RecordedWave* wave : waves) rows += row(*wave, from);
      if (!rows.empty()) text += fmt::format("\nCU {}\n{}{}", cu, ruler(from), rows);
    }
    return text;
  }

 private:
  std::string ruler(Cycle from) const {
    std::string ticks;
    for (int column = 0; column < kBlockColumns; column += kColumnsPerTick) {
      ticks += fmt::format("{:{}}", grouped(from + column * turn_), kColumnsPerTick);
    }
    return fmt::format(kTimelineRow, "SIMD", "slot", "wave", ticks, kBlockColumns, "last at\n");
  }

  // Empty if the wave is not there in this block.
  std::string row(const RecordedWave& wave, Cycle from) const {
    const Profile& profile = observed_.profile_of(wave.launch);
    std::string marks;
    const Stretch* last = nullptr;
    Cycle now = from + ((wave.simd - from) & (turn_ - 1));
    for (int column = 0; column < kBlockColumns; ++column, now += turn_) {
      const auto stretch = std::ranges::upper_bound(wave.stretches, now, {}, &Stretch::end);
      const bool is_resident = stretch != wave.stretches.end() && stretch->start <= now;
      marks += is_resident ? mark(profile, *stretch, now) : ' ';
      if (is_resident) last = &*stretch;
    }
    if (last == nullptr) return {};
    const std::string name =
        (observed_.run.launches.empty() ? "" : launch_letter(wave.launch)) + std::to_string(wave.number);
    return fmt::format(kTimelineRow, wave.simd, wave.slot, name, marks, kBlockColumns, whereabouts(profile, *last)) +
           '\n';
  }

  static char mark(const Profile& profile, const Stretch& stretch, Cycle now) {
    if (stretch.reason != Stall::kIssue || stretch.start != now || stretch.began_earlier) {
      return kStallMarks[static_cast<std::size_t>(stretch.reason)];
    }
    const std::uint32_t offset = profile.instructions[stretch.instruction].code.offset;
    return issue_mark(profile.listing.build.object->program()->at(offset)->cost);
  }

  static std::string whereabouts(const Profile& profile, const Stretch& stretch) {
    const ListedInstruction& code = profile.instructions[stretch.instruction].code;
    std::string place = fmt::format("{:06x} {}", code.offset, code.text.substr(0, code.text.find(' ')));
    if (!stretch.awaited) return place;
    return fmt::format("{} for {:06x}", place, profile.instructions[*stretch.awaited].code.offset);
  }

  const ObservedRun& observed_;
  const Recording& recording_;
  Cycle turn_;
};

}  // namespace

std::string timeline_text(const ObservedRun& observed) {
  const Recording& recording = observed.recording.value();
  std::string text = paragraph(fmt::format(
      "Timeline of cycles {} to {}{}. A column is {}, in which each SIMD has one turn to issue.",
      grouped(recording.start), grouped(recording.end - 1),
      observed.run.statistics.is_estimate() ? " of the sample" : "", counted(observed.run.device.cu_simds, "cycle")));
  text += '\n' + timeline_legend(observed.run);
  std::vector<std::string> kernels;
  for (std::size_t launch = 0; launch < observed.run.launches.size(); ++launch)
    kernels.push_back(fmt::format("{} {}", launch_letter(launch), observed.kernel_of(launch)));
  if (!kernels.empty()) text += fmt::format("Waves:  {}\n", fmt::join(kernels, ", "));
  const TimelinePainter painter(observed);
  for (const int cu : recording.cus) text += painter.paint(cu);
  return text;
}

}  // namespace gcnsim::tools
