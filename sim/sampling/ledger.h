#pragma once

#include <cstddef>
#include <vector>

namespace gcnsim::sim {

// Work is instructions, each times its stretch's weight.
struct Effort {
  double work = 0;
  double wave_cycles = 0;

  void add(const Effort& other, double times = 1) {
    work += times * other.work;
    wave_cycles += times * other.wave_cycles;
  }
};

// What the strands did in some time, whether it was timed or projected.
struct Ledger {
  // A wave's rank is the number of older ones on its SIMD.
  Ledger(std::size_t kinds, std::size_t rank_count) : ranks(rank_count), cells(kinds * ranks), pivotal(kinds) {}

  std::size_t kinds() const { return pivotal.size(); }
  std::size_t cell(std::size_t kind, std::size_t rank) const { return kind * ranks + rank; }
  Effort of_kind(std::size_t kind) const {
    Effort sum;
    for (std::size_t rank = 0; rank < ranks; ++rank) sum.add(cells[cell(kind, rank)]);
    return sum;
  }

  void add(const Ledger& other, double times = 1) {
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
  // By kind, with each strand counted by how much it decides when the launch ends.
  std::vector<Effort> pivotal;
  double guessed = 0;  // the part of those wave-cycles that had no measured speed
  double cycles = 0;
  double cu_cycles = 0;  // in which a CU had waves
  double wave_cycles = 0;
  double instructions = 0;
};

}  // namespace gcnsim::sim
