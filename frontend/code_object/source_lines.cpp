#include "frontend/code_object/source_lines.h"

#include <algorithm>
#include <filesystem>

#include "frontend/code_object/dwarf.h"

namespace gcnsim::frontend {

namespace {

// Where a function was inlined, and the code that came of it.
struct InlinedCall {
  const char* file;
  int line;
  Dwarf_Addr begin;
  Dwarf_Addr end;
};

bool is_library_header(std::string_view file) {
  return file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") || file.starts_with("/opt/rocm");
}

// Collects the inlined calls that the user's own files make, outer calls first.
void collect_inlined_calls(Dwarf_Die& parent, Dwarf_Files* files, int depth, std::vector<InlinedCall>& calls) {
  constexpr int kMaxDepth = 64;
  Dwarf_Die entry;
  if (depth > kMaxDepth || dwarf_child(&parent, &entry) != 0) return;
  do {
    const char* file = dwarf_filesrc(files, number_attribute(entry, DW_AT_call_file), nullptr, nullptr);
    if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine && file != nullptr && !is_library_header(file)) {
      InlinedCall call{file, static_cast<int>(number_attribute(entry, DW_AT_call_line))};
      Dwarf_Addr base = 0;
      for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &call.begin, &call.end)) > 0;)
        calls.push_back(call);
    }
    collect_inlined_calls(entry, files, depth + 1, calls);
  } while (dwarf_siblingof(&entry, &entry) == 0);
}

}  // namespace

SourceLines::SourceLines(const ElfFile& elf) {
  const DwarfHandle dwarf = open_dwarf(elf);
  std::map<std::string_view, std::size_t> file_numbers;
  const auto row_for = [&](const char* file, int line) {
    const auto [known, is_new] = file_numbers.try_emplace(file, files_.size());
    if (is_new) files_.push_back(std::filesystem::path(file).lexically_normal());
    return Row{known->second, line};
  };

  std::vector<InlinedCall> calls;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    Dwarf_Lines* lines = nullptr;
    Dwarf_Files* files = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&root, &lines, &count) != 0 || dwarf_getsrcfiles(&root, &files, nullptr) != 0) continue;
    for (std::size_t i = 0; i < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(lines, i);
      const char* file = dwarf_linesrc(row, nullptr, nullptr);
      Dwarf_Addr address = 0;
      int line = 0;
      bool ends_sequence = false;
      dwarf_lineaddr(row, &address);
      dwarf_lineno(row, &line);
      dwarf_lineendsequence(row, &ends_sequence);
      if (ends_sequence || file == nullptr)
        rows_.try_emplace(address);
      else
        rows_[address] = row_for(file, line);
    }
    collect_inlined_calls(root, files, 0, calls);
  }

  // Attributes inlined library code to the user's calling line: a line inside HIP's atomicAdd would not help.
  std::ranges::reverse(calls);
  for (const InlinedCall& call : calls)
    for (auto row = rows_.lower_bound(call.begin); row != rows_.end() && row->first < call.end; ++row)
      if (row->second.line != 0 && is_library_header(files_[row->second.file]))
        row->second = row_for(call.file, call.line);
}

std::optional<SourceLine> SourceLines::at(std::uint64_t address) const {
  const auto after = rows_.upper_bound(address);
  if (after == rows_.begin()) return std::nullopt;
  const Row& row = std::prev(after)->second;
  if (row.line == 0) return std::nullopt;
  return SourceLine{files_[row.file], row.line};
}

}  // namespace gcnsim::frontend
