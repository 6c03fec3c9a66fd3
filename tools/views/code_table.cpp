#include <fmt/core.h>

#include <map>
#include <set>

#include "tools/views/source_files.h"
#include "tools/views/tables.h"
#include "tools/views/text.h"

namespace gcnsim::tools {
namespace {

// Quotes each source line once, where its first instruction stands.
class SourceQuoter {
 public:
  std::string quote(const frontend::SourceLine& source) {
    if (!quoted_.emplace(source.file, source.line).second) return {};
    const std::string_view text = files_.text_of(source);
    return fmt::format("{:20}; {}{}{}\n", "", place(source), text.empty() ? "" : "  ", text);
  }

 private:
  SourceFiles files_;
  std::set<std::pair<std::string, int>> quoted_;
};

// Names each branch target by its place in address order.
std::map<std::uint32_t, std::string> branch_labels(const Listing& listing) {
  std::map<std::uint32_t, std::string> labels;
  for (const ListedFunction& listed : listing.functions) {
    for (const ListedInstruction& instruction : listed.instructions) {
      if (instruction.branch_target) labels.try_emplace(*instruction.branch_target);
    }
  }
  int number = 0;
  for (auto& [offset, label] : labels) label = fmt::format(".L{}", ++number);
  return labels;
}

}  // namespace

std::string code_summary_text(const Listing& listing, const sim::Device& device) {
  const frontend::Kernel& kernel = listing.build.kernel;
  const ListedInstruction& peak = listing.peak();
  const int icache_bytes = device.icache_kib * 1024;
  Table table({{}, {}});
  table.add({"Kernel", fmt::format("{} for {}", kernel.name, listing.build.object->target().name)});
  table.add({"Registers", fmt::format("{} and {}", counted(kernel.vgprs, "VGPR"), counted(kernel.sgprs, "SGPR"))});
  table.add({"Live VGPRs",
             fmt::format("{}{} at the peak, first at offset {:#x}{}", listing.liveness_is_complete ? "" : "at least ",
                         peak.live_vgprs, peak.offset, peak.source ? " (" + place(*peak.source) + ")" : "")});
  table.add({"Scratch", fmt::format("{} per work-item{}; {} and {} spilled", byte_size(kernel.scratch_bytes),
                                    kernel.dynamic_stack ? ", and a call stack" : "",
                                    counted(kernel.spilled_vgprs, "VGPR"), counted(kernel.spilled_sgprs, "SGPR"))});
  table.add({"Code", fmt::format("{}, {} of the {} instruction cache", byte_size(listing.code_bytes()),
                                 percent(listing.code_bytes(), icache_bytes), byte_size(icache_bytes))});
  return table.text();
}

std::string annotated_code_text(const Listing& listing, const Annotations& annotations) {
  const std::map<std::uint32_t, std::string> labels = branch_labels(listing);
  const int most_live = listing.peak().live_vgprs;
  SourceQuoter quoter;
  std::string text = "offset  line  live " + annotations.heading + '\n';
  for (const ListedFunction& listed : listing.functions) {
    text += listed.function.name + ":\n";
    for (const auto& [offset, assembly, branch_target, source, live_vgprs] : listed.instructions) {
      if (labels.contains(offset)) text += labels.at(offset) + ":\n";
      if (source) text += quoter.quote(*source);
      const std::string remark = annotations.remark(offset);
      text += fmt::format(
          "{:06x} {:>5} {:>5}{}{} {}{}\n", offset, source ? std::to_string(source->line) : "", live_vgprs,
          live_vgprs == most_live ? '*' : ' ', annotations.columns(offset),
          branch_target ? assembly.substr(0, assembly.rfind(' ') + 1) + labels.at(*branch_target) : assembly,
          remark.empty() ? "" : "  ; " + remark);
    }
  }
  return text;
}

std::string plain_code_text(const Listing& listing) {
  const isa::Program& program = *listing.build.object->program();
  const frontend::Function& first = listing.functions.front().function;
  const frontend::Function& last = listing.functions.back().function;
  std::string text;
  for (const isa::Instruction& instruction : program.instructions()) {
    if (instruction.offset >= first.offset && instruction.offset < last.offset + last.bytes) {
      text += program.text(instruction) + '\n';
    }
  }
  return text;
}

}  // namespace gcnsim::tools
