#pragma once

#include <elf.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace gcnsim::frontend {

// A 64-bit ELF file as libelf reads it. Every function throws InputError if the file is damaged.
class ElfFile {
 public:
  struct Section {
    std::size_t index;
    std::string_view name;
    Elf64_Shdr header;
    std::string_view contents;  // empty for .bss
  };
  struct Symbol {
    std::string_view name;
    Elf64_Sym entry;

    unsigned type() const { return ELF64_ST_TYPE(entry.st_info); }
  };
  struct Relocation {
    Elf64_Rela entry;
    Symbol symbol;
  };
  struct Note {
    std::uint32_t type;
    std::string_view owner;
    std::string_view contents;
  };

  static bool recognises(std::string_view file) { return file.starts_with(ELFMAG); }
  explicit ElfFile(std::string file);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Section>& sections() const { return sections_; }
  // The defined symbols, from the dynamic table if the file is stripped.
  std::vector<Symbol> symbols() const;
  std::vector<Relocation> dynamic_relocations() const;
  std::vector<Note> notes() const;
  // What a loader would put at this address.
  std::string_view contents_at(std::uint64_t address, std::uint64_t bytes) const;

  Elf* handle() const { return elf_.get(); }

 private:
  Symbol symbol(std::size_t table, std::size_t index) const;

  std::string file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  Elf64_Ehdr header_{};
  std::vector<Section> sections_;
};

}  // namespace gcnsim::frontend
