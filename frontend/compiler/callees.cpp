#include "frontend/compiler/callees.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/code_object/descriptor.h"
#include "frontend/code_object/elf_file.h"
#include "isa/analysis/control_flow.h"

namespace gcnsim::frontend {

namespace {

// Whether it loads from the offset that an aperture has among the hidden arguments, as if that were an address.
bool loads_lost_aperture(const isa::Program& program, const isa::Instruction& load) {
  constexpr std::uint32_t kPrivateBaseOffset = 192;
  constexpr std::uint32_t kSharedBaseOffset = 196;
  if (!program.text(load).starts_with("s_load_dword")) return false;
  for (const isa::Instruction* earlier = &load; earlier != program.instructions().data();) {
    --earlier;
    if (earlier->dst.kind != isa::OperandKind::kScalar || earlier->dst.code != load.src[isa::kBase].code) continue;
    const isa::Operand& address = earlier->src[0];
    return program.text(*earlier).starts_with("s_mov_b64") && address.kind == isa::OperandKind::kConstant &&
           (address.value == kPrivateBaseOffset || address.value == kSharedBaseOffset);
  }
  return false;
}

}  // namespace

std::ptrdiff_t count_callees(const std::string& file) {
  const ElfFile elf(file);
  return std::ranges::count(elf.symbols(), unsigned{STT_FUNC}, &ElfFile::Symbol::type) -
         std::ssize(kernel_symbols(elf));
}

bool may_lose_apertures(const std::string& file, const isa::Target& target) {
  constexpr int kAbiOfV5 = 3;
  return target.loads_apertures() && file.at(EI_ABIVERSION) >= kAbiOfV5 && count_callees(file) > 0;
}

Clang::Arguments options_keeping_apertures(const isa::Target& target) {
  return target.loads_apertures() ? Clang::Arguments{"-mcode-object-version=4"} : Clang::Arguments{};
}

void require_apertures(const CodeObject& object, const Kernel& kernel) {
  const isa::Program& program = *object.program();
  const isa::Instruction* entry = program.at(kernel.entry_offset);
  if (entry == nullptr || !may_lose_apertures(object.file(), object.target())) return;
  const auto is_lost = [&](const isa::Instruction* next) { return loads_lost_aperture(program, *next); };
  if (std::ranges::any_of(isa::reachable_instructions(program, *entry), is_lost))
    throw InputError(fmt::format(
        "clang miscompiled kernel '{}' for {}: under code object v{}, a function that takes the address of a variable "
        "loads through a null pointer. Compile it with {}, or give gcnsim the source",
        kernel.name, object.target().name, object.version(), options_keeping_apertures(object.target()).front()));
}

}  // namespace gcnsim::frontend
