#include "frontend/code_object/elf_file.h"

#include <gelf.h>

#include <algorithm>

#include "frontend/support/binary.h"

namespace gcnsim::frontend {

namespace {

template <typename T>
T* checked_by_libelf(T* result) {
  if (result == nullptr) throw InputError(std::string("the ELF file is damaged: ") + elf_errmsg(-1));
  return result;
}

Elf* open_elf(std::string& file) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  return checked_by_libelf(elf_memory(file.data(), file.size()));
}

Elf_Data* section_data(Elf* elf, std::size_t index) {
  return checked_by_libelf(elf_getdata(checked_by_libelf(elf_getscn(elf, index)), nullptr));
}

}  // namespace

ElfFile::ElfFile(std::string file) : file_(std::move(file)), elf_(open_elf(file_), elf_end) {
  checked_by_libelf(gelf_getehdr(handle(), &header_));
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB)
    throw InputError("it is not a 64-bit little-endian ELF file");
  for (Elf_Scn* next = elf_nextscn(handle(), nullptr); next != nullptr; next = elf_nextscn(handle(), next)) {
    Section section{.index = elf_ndxscn(next)};
    checked_by_libelf(gelf_getshdr(next, &section.header));
    section.name = checked_by_libelf(elf_strptr(handle(), header_.e_shstrndx, section.header.sh_name));
    if (section.header.sh_type != SHT_NOBITS)
      section.contents = slice(file_, section.header.sh_offset, section.header.sh_size);
    sections_.push_back(section);
  }
  if (sections_.empty()) throw InputError("the ELF file has no sections: it is truncated or damaged");
}

ElfFile::Symbol ElfFile::symbol(std::size_t table, std::size_t index) const {
  Elf64_Shdr table_header;
  checked_by_libelf(gelf_getshdr(elf_getscn(handle(), table), &table_header));
  Symbol found{};
  checked_by_libelf(gelf_getsym(section_data(handle(), table), static_cast<int>(index), &found.entry));
  found.name = checked_by_libelf(elf_strptr(handle(), table_header.sh_link, found.entry.st_name));
  return found;
}

std::vector<ElfFile::Symbol> ElfFile::symbols() const {
  const auto type_of = [](const Section& section) { return section.header.sh_type; };
  auto table = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB}, type_of);
  if (table == sections_.end()) table = std::ranges::find(sections_, Elf64_Word{SHT_DYNSYM}, type_of);
  std::vector<Symbol> defined;
  if (table == sections_.end()) return defined;
  for (std::size_t i = 0; i < table->contents.size() / sizeof(Elf64_Sym); ++i) {
    const Symbol next = symbol(table->index, i);
    if (next.entry.st_shndx != SHN_UNDEF && next.entry.st_shndx < SHN_LORESERVE) defined.push_back(next);
  }
  return defined;
}

std::vector<ElfFile::Relocation> ElfFile::dynamic_relocations() const {
  std::vector<Relocation> relocations;
  for (const Section& section : sections_) {
    if (section.header.sh_type != SHT_RELA || (section.header.sh_flags & SHF_ALLOC) == 0) continue;
    for (std::size_t i = 0; i < section.contents.size() / sizeof(Elf64_Rela); ++i) {
      Elf64_Rela entry;
      checked_by_libelf(gelf_getrela(section_data(handle(), section.index), static_cast<int>(i), &entry));
      relocations.push_back({entry, symbol(section.header.sh_link, ELF64_R_SYM(entry.r_info))});
    }
  }
  return relocations;
}

std::vector<ElfFile::Note> ElfFile::notes() const {
  std::vector<Note> found;
  for (const Section& section : sections_) {
    if (section.header.sh_type != SHT_NOTE) continue;
    Elf_Data* data = section_data(handle(), section.index);
    GElf_Nhdr note;
    std::size_t name = 0;
    std::size_t contents = 0;
    for (std::size_t next = 0; (next = gelf_getnote(data, next, &note, &name, &contents)) != 0;) {
      const std::string_view owner = slice(section.contents, name, note.n_namesz);
      found.push_back(
          {note.n_type, owner.substr(0, owner.find('\0')), slice(section.contents, contents, note.n_descsz)});
    }
  }
  return found;
}

std::string_view ElfFile::contents_at(std::uint64_t address, std::uint64_t bytes) const {
  for (const Section& section : sections_)
    if ((section.header.sh_flags & SHF_ALLOC) != 0 && address - section.header.sh_addr < section.contents.size())
      return slice(section.contents, address - section.header.sh_addr, bytes);
  throw InputError("the ELF file is damaged: a symbol lies outside its sections");
}

}  // namespace gcnsim::frontend
