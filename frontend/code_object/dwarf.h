#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <memory>

#include "frontend/code_object/elf_file.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

using DwarfHandle = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

// Null if the file has no debug information of its own, in which libdw then finds no units.
inline DwarfHandle open_dwarf(const ElfFile& elf) {
  // Ignores debug information that links to another file, since libdw would open whatever path it names.
  const bool links_elsewhere = std::ranges::any_of(
      elf.sections(), [](const ElfFile::Section& section) { return contains(section.name, "gnu_debugaltlink"); });
  return {links_elsewhere ? nullptr : dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr), dwarf_end};
}

// The attribute's value, or zero if the entry lacks it.
inline Dwarf_Word number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

}  // namespace gcnsim::frontend
