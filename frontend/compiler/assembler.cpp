#include "frontend/compiler/assembler.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/code_object/code_object.h"
#include "frontend/compiler/source.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The first line that starts with the directive, without it.
std::optional<std::string_view> find_directive(std::string_view text, std::string_view directive) {
  for (const std::string_view line : split(text, "\n"))
    if (line.starts_with(directive)) return line.substr(directive.size());
  return std::nullopt;
}

bool is_for_v2(std::string_view text) { return find_directive(text, ".amd_kernel_code_t").has_value(); }

std::string kernel_name_for(const std::filesystem::path& path, std::string_view text) {
  std::string name = path.stem().string();
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  std::ranges::replace_if(name, [&](char letter) { return kLetters.find(letter) == kLetters.npos; }, '_');
  // Adds a suffix if the assembly already has a label of that name.
  return contains(text, name + ':') ? name + "_kernel" : name;
}

// The assembler counts the registers that the instructions name in .amdgcn.next_free_vgpr and _sgpr.
constexpr std::string_view kBareKernel = R"(.text
.p2align 8
.protected "{name}"
.globl "{name}"
.type "{name}", @function
"{name}":
{marker}{instructions}
s_endpgm
.Lgcnsim_end:
.if .amdgcn.next_free_vgpr < {least_vgprs}
.set .amdgcn.next_free_vgpr, {least_vgprs}
.endif
.if .amdgcn.next_free_sgpr < 5
.set .amdgcn.next_free_sgpr, 5
.endif
.size "{name}", .Lgcnsim_end - "{name}"
.rodata
.p2align 6
.amdhsa_kernel "{name}"
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_system_sgpr_workgroup_id_y 1
.amdhsa_system_sgpr_workgroup_id_z 1
.amdhsa_system_vgpr_workitem_id 2
{vector_registers}
.amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
.amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel
)";

std::string bare_kernel(const std::filesystem::path& path, std::string_view text, const isa::Target& target,
                        int agprs) {
  const bool is_unified = target.registers.agprs == isa::AgprFile::kUnified;
  const std::string registers = is_unified ? fmt::format(".amdhsa_accum_offset {0}\n.amdhsa_next_free_vgpr {0} + {1}",
                                                         "(.amdgcn.next_free_vgpr + 3) / 4 * 4", agprs)
                                           : ".amdhsa_next_free_vgpr .amdgcn.next_free_vgpr";
  constexpr int kIdVgprs = 3;
  return fmt::format(kBareKernel, fmt::arg("name", kernel_name_for(path, text)), fmt::arg("marker", line_marker(path)),
                     fmt::arg("instructions", text), fmt::arg("vector_registers", registers),
                     fmt::arg("least_vgprs", std::max(kIdVgprs, is_unified ? 0 : agprs)));
}

// "gfx906:xnack-" from `.amdgcn_target "amdgcn-amd-amdhsa--gfx906:xnack-"`.
std::string_view target_id(std::string_view text) {
  return text_after(find_directive(text, ".amdgcn_target").value_or(""), "--", "\"");
}

}  // namespace

std::string assembly_processor(std::string_view text) {
  if (const auto version = find_directive(text, ".hsa_code_object_isa"))
    if (const auto numbers = split(*version, ","); numbers.size() >= 3)
      return fmt::format("gfx{}{}{:x}", numbers[0], numbers[1], parse_number<unsigned>(numbers[2]).value_or(0));
  return std::string(split(target_id(text), ":+").front());
}

bool is_bare_assembly(std::string_view text) { return !find_directive(text, ".amdhsa_kernel") && !is_for_v2(text); }

Clang assembler_for(std::string_view text, std::string_view compiler) {
  constexpr int kFirstWithoutV2 = 18;
  constexpr std::string_view kV2Assembler = "clang-14";
  if (!is_for_v2(text)) return Clang(compiler);
  try {
    Clang clang(compiler.empty() ? kV2Assembler : compiler);
    if (clang.major_version() >= kFirstWithoutV2) throw InputError(fmt::format("{} no longer reads it", compiler));
    return clang;
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("the assembly is for code object v2, which needs {0}: {1}. Install {0} and its lld, "
                    "or give --compiler a clang before {2}",
                    kV2Assembler, error.what(), kFirstWithoutV2));
  }
}

Clang::Output assemble(const Clang& clang, const std::filesystem::path& path, std::string_view text,
                       const Clang::Arguments& options, const isa::Target& target) {
  // The assembler insists on the features that the file names, but no longer reads v3's spelling, "gfx900+xnack".
  const std::string_view id = target_id(text);
  const bool is_generic = contains(id, "-generic");
  Clang::Arguments arguments{"--target=amdgcn-amd-amdhsa",
                             fmt::format("-mcpu={}", contains(id, ":") || is_generic ? id : target.name), "-nogpulib",
                             "-c"};
  if (is_generic) arguments.emplace_back("-mcode-object-version=6");
  std::string listing(text);
  if (contains(id, "+") && !contains(id, ":")) listing.replace(id.data() - text.data(), id.size(), target.name);
  // Asks for a line table, unless the file is a compiler's listing and so has its own.
  if (!find_directive(text, ".file")) arguments.emplace_back("-g");
  if (is_for_v2(text)) arguments.emplace_back("-mcode-object-version=2");
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(), {"-I" + path_argument(path.parent_path() / "."), "-x", "assembler", "-"});

  const auto run = [&](const std::string& input) {
    // Bypasses the cache: assembling is quick, and the files that an .include reads are not known.
    Clang::Output output = clang.run(arguments, input);
    output.contents = link_object(clang, output.contents, target);
    return output;
  };
  if (!is_bare_assembly(text)) return run(line_marker(path) + listing + '\n');
  const Clang::Output output = run(bare_kernel(path, text, target, 0));
  // The assembler does not count AGPRs, so a kernel that turns out to name some is assembled again.
  const int agprs = target.has(isa::Feature::kMatrix) ? CodeObject(output.contents).kernels().front().agprs : 0;
  return agprs == 0 ? output : run(bare_kernel(path, text, target, agprs));
}

bool is_compilers_listing(std::string_view text) {
  return find_directive(text, ".ident") || contains(text, ".AMDGPU.csdata");
}

std::string link_object(const Clang& clang, std::string_view object, const isa::Target& target) {
  return clang.link(object, target.name).contents;
}

}  // namespace gcnsim::frontend
