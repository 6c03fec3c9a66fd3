#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gcnsim::frontend {

class ElfFile;

struct SourceLine {
  std::string file;  // as the compiler was given it
  int line = 0;

  bool operator==(const SourceLine&) const = default;
};

// A code object's DWARF line table; empty if it has none.
class SourceLines {
 public:
  SourceLines() = default;
  explicit SourceLines(const ElfFile& elf);

  std::optional<SourceLine> at(std::uint64_t address) const;

 private:
  struct Row {
    std::size_t file = 0;
    int line = 0;  // 0 where the code belongs to no line
  };

  std::vector<std::string> files_;
  std::map<std::uint64_t, Row> rows_;  // by first address
};

}  // namespace gcnsim::frontend
