#include "frontend/opencl/program/program_compiler.h"

#include <algorithm>
#include <deque>

#include "frontend/compiler/callees.h"
#include "frontend/compiler/recipe.h"
#include "frontend/support/memory_file.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// The options that choose among the device library's variants, as far as all units agree.
Clang::Arguments shared_arithmetic(std::span<const ProgramUnit> units) {
  Clang::Arguments shared = units.front().options;
  std::erase_if(shared, [&](const std::string& option) {
    const auto lacks_it = [&](const ProgramUnit& unit) { return std::ranges::count(unit.options, option) == 0; };
    const bool is_about_language = option.starts_with("-cl-std") || option.starts_with("-cl-ext");
    return !option.starts_with("-cl-") || is_about_language || std::ranges::any_of(units, lacks_it);
  });
  return shared;
}

// Tells bad options from bad source: clang checks the options first, and those errors have no source location.
template <typename Work>
BuiltProgram blaming_options(Work&& work) try {
  return work();
} catch (const CompileError& error) {
  const std::string_view first = text_after(error.what(), "\n", "\n");
  if (!first.starts_with("clang") && !first.starts_with("error: ")) throw;
  for (const std::string_view complaint : {"unknown argument", "unsupported option", "invalid value"})
    if (contains(first, complaint)) throw OptionsError(error.what());
  throw;
}

}  // namespace

ProgramCompiler::ProgramCompiler(const isa::Target& target, const Budget& budget, std::string_view compiler)
    : target_(&target), budget_(budget), clang_(compiler) {}

BuiltProgram ProgramCompiler::build(std::string_view source, std::string_view options) const {
  return blaming_options([&] { return make_executable({read_unit(source, options, {})}); });
}

BuiltProgram ProgramCompiler::build(ProgramBinary binary, std::string_view options) const {
  parse_compile_options(options);
  return make_executable(std::move(binary.units));
}

BuiltProgram ProgramCompiler::compile(std::string_view source, std::string_view options,
                                      std::span<const EmbeddedHeader> headers) const {
  return blaming_options([&] {
    const ProgramUnit unit = read_unit(source, options, headers);
    return BuiltProgram{binary_of(ProgramType::kObject, {unit}), unlinked_module(unit).warnings()};
  });
}

BuiltProgram ProgramCompiler::link(std::span<const ProgramBinary> inputs, std::string_view options) const {
  const ProgramType type = parse_link_options(options);
  std::vector<ProgramUnit> units;
  for (const ProgramBinary& input : inputs) units.insert(units.end(), input.units.begin(), input.units.end());
  if (units.empty()) throw CompileError("there is nothing to link");
  if (type == ProgramType::kExecutable) return make_executable(std::move(units));
  linked_ir(units);  // for its errors
  return {binary_of(type, std::move(units))};
}

ProgramUnit ProgramCompiler::read_unit(std::string_view source, std::string_view options,
                                       std::span<const EmbeddedHeader> headers) const {
  const auto [search, others] = parse_compile_options(options);
  // Programs often count a string's terminator in its length, and a captured source must be text.
  std::string text = plain_text(std::string(source));
  std::ranges::replace(text, '\0', ' ');
  return {with_headers_in_place(clang_, std::move(text), joined({search, others}), headers, *target_), others};
}

ProgramBinary ProgramCompiler::binary_of(ProgramType type, std::vector<ProgramUnit> units) const {
  return {type, std::string(target_->name), std::move(units)};
}

Module ProgramCompiler::unlinked_module(ProgramUnit unit) const {
  // Linked IR cannot be compiled again for another version of code object.
  return {clang_, source_in_memory(Language::kOpenCl, std::move(unit.text)),
          joined({unit.options, options_keeping_apertures(*target_), {"-nogpulib"}}), *target_};
}

std::string ProgramCompiler::linked_ir(std::span<const ProgramUnit> units) const {
  constexpr int kFirstToLinkIr = 17;
  if (clang_.major_version() < kFirstToLinkIr && units.size() > 1)
    throw CompileError(clang_.program() + " cannot link several sources; use --compiler clang-19");
  const Clang::Arguments as_it_is = front_end_recipe(
      clang_, Language::kIr, *target_, {"-nogpulib", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-"});
  const Clang::Arguments to_bitcode = joined({as_it_is, {"-c"}});
  Clang::Arguments link = joined({as_it_is, {"-S"}});

  std::deque<MemoryFile> files;
  for (const ProgramUnit& unit : units.subspan(1)) {
    const std::string file =
        files.emplace_back(clang_.run_cached(to_bitcode, unlinked_module(unit).ir()).contents).path();
    link.insert(link.end(), {"-Xclang", "-mlink-bitcode-file", "-Xclang", file});
  }
  return clang_.run(link, unlinked_module(units.front()).ir()).contents;
}

BuiltProgram ProgramCompiler::make_executable(std::vector<ProgramUnit> units) const {
  PortableSource source = units.size() == 1 ? PortableSource{".cl", units[0].text, units[0].options}
                                            : PortableSource{".ll", linked_ir(units), shared_arithmetic(units)};
  const auto executable = std::make_shared<const ProgramCode>(clang_, std::move(source), *target_, budget_);
  return {binary_of(ProgramType::kExecutable, std::move(units)), executable->warnings(), executable};
}

}  // namespace gcnsim::frontend
