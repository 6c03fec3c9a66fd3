#pragma once

#include <cstddef>
#include <vector>

namespace gcnsim::sim {

// Work done and the wave-cycles that it took. Work is instructions, each multiplied by its phase's weight.
struct Effort {
  double work = 0;
  double wave_cycles = 0;

  void add(const Effort& other, double times = 1) {
    work += times * other.work;
    wave_cycles += times * other.wave_cycles;
  }
};

// The work that tasks did in an interval, timed or projected, by kind of work and by rank.
struct WorkTotals {
  // A wave's rank is the number of older waves on its SIMD.
  WorkTotals(std::size_t kinds, std::size_t rank_count) : ranks(rank_count), cells(kinds * ranks), pivotal(kinds) {}

  std::size_t kinds() const { return pivotal.size(); }
  std::size_t cell(std::size_t kind, std::size_t rank) const { return kind * ranks + rank; }
  Effort of_kind(std::size_t kind) const {
    Effort sum;
    for (std::size_t rank = 0; rank < ranks; ++rank) sum.add(cells[cell(kind, rank)]);
    return sum;
  }

  void add(const WorkTotals& other, double times = 1) {
    cycles += times * other.cycles;
    cu_cycles += times * other.cu_cycles;
    wave_cycles += times * other.wave_cycles;
    instructions += times * other.instructions;
    guessed += times * other.guessed;
    for (std::size_t index = 0; index < cells.size(); ++index) cells[index].add(other.cells[index], times);
    for (std::size_t kind = 0; kind < kinds(); ++kind) pivotal[kind].add(other.pivotal[kind], times);
  }

  std::size_t ranks;
  std::vector<Effort> cells;
  // By kind, with each task weighted by its `pivot`: how much it decides when the launch ends.
  std::vector<Effort> pivotal;
  double guessed = 0;  // the part of the pivotal wave-cycles that had no measured speed
  double cycles = 0;
  double cu_cycles = 0;  // summed over CUs, while they had waves
  double wave_cycles = 0;
  double instructions = 0;
};

}  // namespace gcnsim::sim
