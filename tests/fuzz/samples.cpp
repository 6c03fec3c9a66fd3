#include "tests/fuzz/samples.h"

#include <algorithm>

#include "frontend/device/device_file.h"
#include "frontend/launch/launch_build.h"
#include "frontend/options/parsed_launch.h"
#include "frontend/support/binary.h"
#include "frontend/support/strings.h"
#include "isa/table/table.h"
#include "tests/support/assembler.h"

namespace gcnsim::fuzz {

std::vector<std::filesystem::path> workload_launch_files() {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(GCNSIM_WORKLOADS))
    if (file.extension() == ".toml") files.push_back(file);
  std::ranges::sort(files);
  return files;
}

std::vector<std::shared_ptr<const frontend::CodeObject>> compiled_workloads() {
  std::vector<std::shared_ptr<const frontend::CodeObject>> objects;
  for (const auto& [file, target] : {std::pair{"transpose.toml", "gfx600"},
                                     {"histogram.toml", "gfx701"},
                                     {"reduction.toml", "gfx803"},
                                     {"mandelbrot.toml", "gfx906"}}) {
    const frontend::ParsedLaunch spec = frontend::open_launch(std::filesystem::path(GCNSIM_WORKLOADS) / file);
    objects.push_back(frontend::launch_build(spec, test::target_named(target)).object);
  }
  return objects;
}

Inputs assembled_rows(const isa::Target& target, test::RegisterCounts registers) {
  constexpr std::size_t kPieceBytes = 96;
  test::RandomAssembly writer(target, target.elf_machine, registers);
  std::vector<std::string> lines;
  std::vector<isa::Cost> costs;
  for (const isa::Opcode& row : isa::opcode_table().rows()) {
    if (!row.exists_on(target)) continue;
    lines.push_back(writer.write(row, isa::Form::kNative, true));
    for (const isa::Form form : test::forms_to_try(row, target.generation))
      lines.push_back(writer.write(row, form, false));
    costs.resize(lines.size(), row.cost);
  }
  const std::vector<test::Translation> assembled = test::assemble_each(target, lines);
  Inputs pieces(1);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    pieces.back() += frontend::as_text(assembled[i].bytes);
    if (!isa::is_alu(costs[i]) || pieces.back().size() >= kPieceBytes) pieces.emplace_back();
  }
  std::erase(pieces, "");
  return pieces;
}

sim::Device tiny_device(const isa::Target& target) {
  const std::vector<std::string> settings{"cus=2",
                                          "shader_engines=1",
                                          "dies=1",
                                          "gds.kib=1",
                                          "dispatch.latency=4",
                                          "icache.kib=4",
                                          "icache.latency=2",
                                          "l1.kib=4",
                                          "l1.ways=4",
                                          "l1.latency=8",
                                          "l2.slices=2",
                                          "l2.slice_kib=8",
                                          "l2.latency=16",
                                          "scalar_cache.kib=4",
                                          "lds.latency=4",
                                          "dram.latency_ns=10",
                                          "scalar_cache.latency=4",
                                          "scalar_cache.miss_latency=16"};
  return frontend::load_device(target.name, settings).device;
}

bool may_leave_folder(std::string_view text) {
  return text.find_first_of("/\\") != text.npos || frontend::contains(text, "..");
}

}  // namespace gcnsim::fuzz
