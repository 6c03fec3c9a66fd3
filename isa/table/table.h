#pragma once

#include <array>
#include <deque>
#include <string>

#include "isa/instruction/opcode.h"

namespace gcnsim::isa {

// A row's opcode on gfx6, gfx7, gfx8 and gfx9, in its own encoding's numbering, or kAbsent.
using Numbers = std::array<int, kGenerations>;

// gfx8 renumbered most rows, and gfx9 mostly added to them.
constexpr Numbers numbered(int before_gfx8, int from_gfx8) { return {before_gfx8, before_gfx8, from_gfx8, from_gfx8}; }
constexpr Numbers always(int number) { return numbered(number, number); }
constexpr Numbers before_gfx8(int number) { return numbered(number, kAbsent); }
constexpr Numbers from_gfx7(int on_gfx7, int later) { return {kAbsent, on_gfx7, later, later}; }
constexpr Numbers from_gfx8(int number) { return numbered(kAbsent, number); }
constexpr Numbers on_gfx8(int number) { return {kAbsent, kAbsent, number, kAbsent}; }
constexpr Numbers on_gfx9(int number) { return {kAbsent, kAbsent, kAbsent, number}; }

// The one opcode table. Each file beside this one adds the rows of one family.
class Table {
 public:
  Opcode& add(Encoding encoding, const std::string& mnemonic, Numbers numbers, Signature signature, Cost cost,
              Handlers handlers);

  const std::deque<Opcode>& rows() const { return rows_; }

 private:
  std::deque<Opcode> rows_;
};

const Table& opcode_table();

}  // namespace gcnsim::isa
