#pragma once

#include <array>
#include <deque>
#include <string>

#include "isa/table/opcode.h"

namespace gcnsim::isa {

// A row's opcode on gfx6, gfx7, gfx8 and gfx9, in its own encoding's numbering, or kAbsent.
using Numbers = std::array<int, kGenerations>;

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
