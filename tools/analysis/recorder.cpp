#include "tools/analysis/recorder.h"

#include <algorithm>
#include <limits>

namespace gcnsim::tools {
namespace {

constexpr sim::Cycle kEndOfTime = std::numeric_limits<sim::Cycle>::max();

bool continues(const Stretch& earlier, const Stretch& later) {
  return later.reason != sim::Stall::kIssue && later.reason == earlier.reason &&
         later.instruction == earlier.instruction && later.awaited == earlier.awaited;
}

// Returns how many stretches it lost.
std::size_t cut_at(RecordedWave& wave, sim::Cycle end) {
  const std::size_t lost = std::erase_if(wave.stretches, [&](const Stretch& stretch) { return stretch.start >= end; });
  if (wave.stretches.empty()) return lost;
  Stretch& last = wave.stretches.back();
  last.cycles = std::min(last.cycles, end - last.start);
  return lost;
}

}  // namespace

Recorder::Recorder(const Window& window)
    : recording_{.cus = window.cus,
                 .start = window.start,
                 .end = window.start + std::min(window.cycles, kEndOfTime - window.start)},
      most_stretches_(window.most_stretches) {}

void Recorder::arrive(const sim::Arrival& arrival) {
  if (arrival.time >= recording_.end) return;
  waves_[arrival.wave.number] = {.number = arrival.wave.number,
                                 .group = arrival.group,
                                 .index_in_group = arrival.index_in_group,
                                 .cu = arrival.wave.cu,
                                 .simd = arrival.wave.simd,
                                 .slot = arrival.slot,
                                 .start = arrival.time,
                                 .end = kEndOfTime};
}

void Recorder::charge(const sim::Charge& charge) {
  const sim::Cycle start = std::max(charge.start, recording_.start);
  const sim::Cycle end = std::min(charge.start + charge.cycles, recording_.end);
  if (start >= end) return;
  const Stretch stretch{.start = start,
                        .cycles = end - start,
                        .instruction = charge.instruction.offset,
                        .reason = charge.reason,
                        .awaited = charge.awaited != nullptr ? std::optional(charge.awaited->offset) : std::nullopt,
                        .began_earlier = charge.start < start};
  std::vector<Stretch>& stretches = waves_.at(charge.wave.number).stretches;
  if (!stretches.empty() && continues(stretches.back(), stretch)) {
    stretches.back().cycles += stretch.cycles;
    return;
  }
  stretches.push_back(stretch);
  ++stretches_;
  // Shortens the window to fit the limit. Events arrive out of time order, so simply stopping would leave gaps.
  while (stretches_ > most_stretches_ && recording_.end > recording_.start) {
    recording_.cut_short = true;
    end_at(recording_.start + (recording_.end - recording_.start) / 4 * 3);
  }
}

void Recorder::depart(const sim::WaveId& wave, sim::Cycle time) {
  const auto found = waves_.find(wave.number);
  if (found == waves_.end()) return;
  found->second.end = time;
  if (time <= recording_.start) waves_.erase(found);
}

void Recorder::end_at(sim::Cycle end) {
  recording_.end = end;
  for (auto& [number, wave] : waves_) stretches_ -= cut_at(wave, end);
}

Recording Recorder::finish(const Profile& profile, const sim::Footprint& held, sim::Cycle end) && {
  end_at(std::clamp(end, recording_.start, recording_.end));
  const auto index_at = [&](std::uint32_t offset) {
    return static_cast<std::uint32_t>(profile.at(offset) - profile.instructions.data());
  };
  for (auto& [number, wave] : waves_) {
    if (std::max(wave.start, recording_.start) >= recording_.end) continue;
    wave.end = std::min(wave.end, profile.followed_cycles);  // a sample leaves waves unfinished
    for (Stretch& stretch : wave.stretches) {
      stretch.instruction = index_at(stretch.instruction);
      if (stretch.awaited) stretch.awaited = index_at(*stretch.awaited);
    }
    recording_.waves.push_back(std::move(wave));
  }
  recording_.held = {held};
  return std::move(recording_);
}

void add_launch(Recording& all, Recording launch) {
  for (RecordedWave& wave : launch.waves) all.waves.emplace_back(std::move(wave)).launch = all.held.size();
  all.held.push_back(launch.held.front());
  all.cut_short |= launch.cut_short;
  all.end = std::min(all.end, launch.end);
  std::erase_if(all.waves, [&](const RecordedWave& wave) { return wave.start >= all.end; });
  for (RecordedWave& wave : all.waves) cut_at(wave, all.end);
  std::ranges::sort(all.waves, {}, &RecordedWave::number);
}

}  // namespace gcnsim::tools
