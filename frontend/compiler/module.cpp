#include "frontend/compiler/module.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/compiler/callees.h"
#include "frontend/compiler/printf_calls.h"
#include "frontend/compiler/recipe.h"
#include "frontend/compiler/rocm.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

// Keeps use-list orders in the printed IR, because they affect what the optimiser does.
Clang::Arguments unoptimised_ir_arguments() {
  return {"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists"};
}

Hash device_libraries_stamp(const Rocm& rocm) {
  std::error_code error;
  const auto changed = std::filesystem::last_write_time(rocm.libraries / "ocml.bc", error);
  return Hash().add(static_cast<std::uint64_t>(changed.time_since_epoch().count()));
}

std::string standard_input_for(const Source& source) {
  if (source.text) return source.language == Language::kIr ? *source.text : line_marker(source.path) + *source.text;
  const bool is_ir = source.language == Language::kIr;
  if (is_ir && read_file_part(source.path, 0, 2) == "BC") return read_file(source.path, kMaxTextFileBytes);
  const std::string text = read_text_file(source.path);  // even where clang reads it, to refuse what is not text
  return is_ir ? text : "";
}

// The preprocessor marks the start of each file, as a C string with octal escapes: # 1 "a.h" 1
std::set<std::filesystem::path> files_entered(std::string_view text) {
  constexpr std::string_view kMark = "\n# 1 \"";
  std::set<std::filesystem::path> files;
  for (std::size_t at = text.find(kMark); at != text.npos; at = text.find(kMark, at)) {
    std::string name;
    for (at += kMark.size(); at + 1 < text.size() && text[at] != '"'; ++at) {
      const auto octal = text[at] == '\\' ? parse_number<std::uint8_t>(text.substr(++at, 3), 8) : std::nullopt;
      name += octal ? static_cast<char>(*octal) : text[at];
      if (octal) at += 2;
    }
    if (text.substr(at).starts_with("\" 1")) files.emplace(name);
  }
  return files;
}

// Suggests including HIP's header. CUDA needs none for these names, so CUDA programmers often leave it out.
std::string missing_header_hint(Language language, std::string_view messages) {
  const bool lacks_indices =
      contains(messages, "undeclared identifier 'threadIdx'") || contains(messages, "undeclared identifier 'blockIdx'");
  return language == Language::kHip && lacks_indices ? "\nHIP source starts with #include <hip/hip_runtime.h>" : "";
}

void require_readable_libraries(const Clang& clang, const Rocm& rocm, std::string_view messages) {
  const std::string_view producer = text_after(messages, "(Producer: 'LLVM", ".");
  if (producer.empty() || !contains(messages, rocm.libraries.string())) return;
  throw InputError(fmt::format("{} is too old to read the ROCm device libraries; use --compiler clang-{} or later",
                               clang.program(), producer));
}

// Takes parameter types from the kernel's IR signature, the only place where IR has them. Integers count as signed.
void add_signature_types(std::string_view ir, Kernel& kernel) {
  const std::vector<std::string_view> declarations = IrText(ir).kernel_parameters(kernel.symbol);
  if (declarations.size() != kernel.parameters.size()) return;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    KernelParameter& parameter = kernel.parameters[i];
    if (parameter.type || parameter.kind != KernelParameter::Kind::kValue) continue;
    const std::string_view lanes = declarations[i].starts_with('<') ? text_after(declarations[i], "<", " ") : "";
    const auto scalar =
        find_type(lanes.empty() ? split(declarations[i], " ")[0] : text_after(declarations[i], " x ", ">"));
    if (!scalar) continue;
    const std::string name = std::string(scalar->common_scalar()->name()).append(lanes);
    parameter.type = find_type(name);
    if (parameter.type_name.empty()) parameter.type_name = name;
  }
}

}  // namespace

Module::Module(Clang clang, Source source, Clang::Arguments options, const isa::Target& target)
    : clang_(std::move(clang)),
      source_(std::move(source)),
      options_(std::move(options)),
      target_(&target),
      input_(standard_input_for(source_)),
      included_(device_libraries_stamp(Rocm(clang_, options_))) {
  if (language() == Language::kIr) {
    prepare_ir_input();
  } else if (!source_.is_self_contained) {
    const std::string preprocessed = clang_.run(front_end_arguments({"-E"}), input_).contents;
    included_.add(preprocessed);
    headers_ = files_entered(preprocessed);
  }
  Clang::Output output = run_front_end();
  ir_ = ready_for_back_end(std::move(output.contents));
  warnings_ = std::move(output.warnings);
  kernels_ = IrText(ir_).kernels();
}

std::string Module::ready_for_back_end(std::string ir) const {
  ir = with_working_printf(without_literal_use_orders(std::move(ir)), clang_);
  ir = with_own_isa_version(std::move(ir), *target_);
  return target_->has_quad_sad() ? ir : without_quad_sad(std::move(ir));
}

Clang::Output Module::run_front_end() try {
  return clang_.run_cached(front_end_arguments(unoptimised_ir_arguments()), input_, included_);
} catch (const CompileError& error) {
  // Only clang's full header declares AMD's media operations. It is slow to read, and clashes with the stand-ins
  // that some programs define, so it is kept for those that fail without it.
  constexpr const char* kFullHeader = "opencl-c.h";
  if (language() == Language::kOpenCl && contains(error.what(), "amd_") &&
      std::ranges::count(options_, kFullHeader) == 0) {
    options_.insert(options_.begin(), {"-include", kFullHeader});
    return run_front_end();
  }
  require_readable_libraries(clang_, Rocm(clang_, options_), error.what());
  throw CompileError(error.what() + missing_header_hint(language(), error.what()));
}

void Module::prepare_ir_input() {
  Clang::Arguments as_it_is = unoptimised_ir_arguments();
  as_it_is.emplace_back("-nogpulib");
  input_ = without_literal_use_orders(clang_.run_cached(front_end_arguments(as_it_is), input_).contents);
  // Strips the processor that the IR's functions name, since it would override the device's.
  original_processor_ = text_after(input_, R"("target-cpu"=")", "\"");
  if (contains(input_, "+wavefrontsize32"))
    throw InputError(
        fmt::format("the IR is for {} with waves of 32 work-items, but a GCN wave has 64", original_processor_));
  if (original_processor_ != target_->name) input_ = without_target(std::move(input_));
  // Sets the code object version, or the device libraries and the back end may disagree on the hidden arguments.
  options_.insert(options_.begin(), uses_v5_arguments(input_) ? "-mcode-object-version=5" : "-mcode-object-version=4");
}

Clang::Arguments Module::front_end_arguments(const Clang::Arguments& action) const {
  const bool is_piped = source_.text || language() == Language::kIr;
  return joined({front_end_recipe(clang_, language(), *target_, options_), action,
                 is_piped ? Clang::Arguments{"-"} : source_arguments(source_.path)});
}

Module::Output Module::compile(const std::vector<IrKernel>& changed) const {
  Output output = compile_without_needless_calls(changed);
  if (language() == Language::kIr || !may_lose_apertures(output.contents, *target_)) return output;
  std::call_once(with_apertures_made_, [this] {
    with_apertures_ =
        std::make_unique<Module>(clang_, source_, joined({options_, options_keeping_apertures(*target_)}), *target_);
  });
  return with_apertures_->compile_without_needless_calls(changed);
}

// Forces inlining only if calls remain. It reorders other code too, which would then differ from plain clang's.
Module::Output Module::compile_without_needless_calls(const std::vector<IrKernel>& changed) const {
  const std::string ir = IrText(ir_).with_attributes(changed);
  Clang::Output plain = run_back_end(ir, options_);
  const std::ptrdiff_t callees = count_callees(plain.contents);
  if (callees == 0) return {std::move(plain)};
  Clang::Output inlined = run_back_end(ir, joined({inlining_options(), options_}));
  return count_callees(inlined.contents) < callees ? Output{std::move(inlined), true} : Output{std::move(plain)};
}

Clang::Output Module::run_back_end(std::string_view ir, const Clang::Arguments& options) const {
  const Clang::Output object = clang_.run_cached(back_end_recipe(clang_, *target_, options), ir);
  Clang::Output linked = clang_.link(object.contents, target_->name);
  linked.warnings.insert(0, object.warnings);
  return linked;
}

void Module::complete_types(Kernel& kernel, std::span<DeviceVariable> variables) const {
  const auto is_known = [](const KernelParameter& parameter) { return parameter.type.has_value(); };
  if (language() == Language::kIr) return add_signature_types(ir_, kernel);
  if (variables.empty() && std::ranges::all_of(kernel.parameters, is_known)) return;
  // Compiles separately for debug information, because full debug information can change the code.
  std::call_once(debug_object_made_, [this] {
    const Clang::Arguments action = joined({unoptimised_ir_arguments(), {"-g", "-fstandalone-debug"}});
    const std::string ir =
        ready_for_back_end(clang_.run_cached(front_end_arguments(action), input_, included_).contents);
    debug_object_ = std::make_unique<CodeObject>(run_back_end(ir, options_).contents);
  });
  const std::vector<KernelParameter>& described = debug_object_->kernel(kernel.symbol).parameters;
  for (std::size_t i = 0; i < std::min(described.size(), kernel.parameters.size()); ++i) {
    kernel.parameters[i].type = described[i].type;
    kernel.parameters[i].type_name = described[i].type_name;
    kernel.parameters[i].wrapped_path = described[i].wrapped_path;
  }
  for (DeviceVariable& variable : variables) {
    const auto found = std::ranges::find(debug_object_->variables(), variable.symbol, &DeviceVariable::symbol);
    if (found != debug_object_->variables().end()) variable.type = found->type;
  }
}

}  // namespace gcnsim::frontend
