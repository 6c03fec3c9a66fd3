#include "frontend/compiler/module.h"

#include <algorithm>

#include "frontend/compiler/printf_strings.h"
#include "frontend/compiler/source_types.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

void append(Clang::Arguments& arguments, const Clang::Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

// The order of each value's uses sways the optimiser, so it must survive the trip through text.
Clang::Arguments unoptimised_ir_arguments() {
  return {"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists"};
}

Hash device_libraries_stamp() {
  std::error_code error;
  const auto changed = std::filesystem::last_write_time(GCNSIM_DEVICE_LIBRARIES "/ocml.bc", error);
  return Hash().add(static_cast<std::uint64_t>(changed.time_since_epoch().count()));
}

std::string standard_input_for(const Source& source) {
  if (source.text) return source.language == Language::kIr ? *source.text : line_marker(source.path) + *source.text;
  const bool is_ir = source.language == Language::kIr;
  if (is_ir && read_file_part(source.path, 0, 2) == "BC") return read_file(source.path, kMaxTextFileBytes);
  const std::string text = read_text_file(source.path);  // even where clang reads it, to refuse what is not text
  return is_ir ? text : "";
}

// CUDA needs no header for these, so those who know it leave HIP's out.
std::string missing_header_hint(Language language, std::string_view messages) {
  const bool lacks_indices =
      contains(messages, "undeclared identifier 'threadIdx'") || contains(messages, "undeclared identifier 'blockIdx'");
  return language == Language::kHip && lacks_indices ? "\nHIP source starts with #include <hip/hip_runtime.h>" : "";
}

}  // namespace

Clang::Arguments language_arguments(Language language, const isa::Target& target) {
  const std::string processor(target.name);
  switch (language) {
    case Language::kOpenCl:
      return {"-x", "cl", "-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa", "-mcpu=" + processor, "-cl-kernel-arg-info"};
    case Language::kHip:
      return {"-x",
              "hip",
              "--offload-arch=" + processor,
              "--cuda-device-only",
              "--rocm-path=/usr",
              "-std=c++17",
              "-fuse-cuid=none",
              "-Xclang",
              "-cl-kernel-arg-info"};
    case Language::kIr:
      break;
  }
  return {"-x", "ir", "--target=amdgcn-amd-amdhsa", "-mcpu=" + processor};
}

Module::Module(Clang clang, Source source, Clang::Arguments options, const isa::Target& target)
    : clang_(std::move(clang)),
      source_(std::move(source)),
      options_(std::move(options)),
      target_(&target),
      input_(standard_input_for(source_)),
      included_(device_libraries_stamp()) {
  if (language() == Language::kIr) {
    prepare_ir_input();
  } else if (!source_.is_self_contained) {
    included_.add(clang_.run(front_end_arguments({"-E"}), input_).contents);
  }
  Clang::Output output;
  try {
    output = clang_.run_cached(front_end_arguments(unoptimised_ir_arguments()), input_, included_);
  } catch (const CompileError& error) {
    throw CompileError(error.what() + missing_header_hint(language(), error.what()));
  }
  ir_ = with_padded_printf_strings(with_live_printf(without_literal_use_orders(std::move(output.contents))));
  warnings_ = std::move(output.warnings);
  kernels_ = IrText(ir_).kernels();
}

void Module::prepare_ir_input() {
  Clang::Arguments as_it_is = unoptimised_ir_arguments();
  as_it_is.emplace_back("-nogpulib");
  input_ = without_literal_use_orders(clang_.run_cached(front_end_arguments(as_it_is), input_).contents);
  // The processor that its functions name would win over the device's.
  original_processor_ = text_after(input_, R"("target-cpu"=")", "\"");
  if (original_processor_ != target_->name) input_ = without_target(std::move(input_));
  // Left alone, the device libraries and the back end may assume different layouts of the hidden arguments.
  options_.insert(options_.begin(), uses_v5_arguments(input_) ? "-mcode-object-version=5" : "-mcode-object-version=4");
}

Clang::Arguments Module::front_end_arguments(const Clang::Arguments& action) const {
  Clang::Arguments arguments = language_arguments(language(), *target_);
  append(arguments, {"-O3", "-gline-tables-only", "--rocm-device-lib-path=" GCNSIM_DEVICE_LIBRARIES});
  append(arguments, options_);
  append(arguments, action);
  const bool is_piped = source_.text || language() == Language::kIr;
  append(arguments, is_piped ? Clang::Arguments{"-"} : source_arguments(source_.path));
  return arguments;
}

Clang::Arguments Module::back_end_arguments() const {
  Clang::Arguments arguments = language_arguments(Language::kIr, *target_);
  append(arguments, {"-O3", "-gline-tables-only", "-nogpulib", "-mllvm", "-amdgpu-internalize-symbols"});
  // Of the user's options, those about the language have done their work.
  for (std::size_t i = 0; i < options_.size(); ++i) {
    const std::string& option = options_[i];
    if (option == "-Xclang") {
      ++i;
    } else if (option == "-mllvm" && i + 1 < options_.size()) {
      append(arguments, {option, options_[++i]});
    } else if (option == "-cl-opt-disable") {
      arguments.emplace_back("-O0");
    } else if (option == "-w" || (option.size() > 1 && option[0] == '-' && contains("OfmR", option.substr(1, 1)))) {
      arguments.push_back(option);
    }
  }
  append(arguments, {"-c", "-"});
  return arguments;
}

Clang::Output Module::compile(const std::vector<IrKernel>& changed) const {
  const Clang::Output object = clang_.run_cached(back_end_arguments(), IrText(ir_).with_attributes(changed));
  Clang::Output linked = clang_.run_cached(linking_arguments(target_->name), object.contents);
  linked.warnings.insert(0, object.warnings);
  return linked;
}

void Module::complete_types(Kernel& kernel, std::span<DeviceVariable> variables) const {
  const auto is_known = [](const KernelParameter& parameter) { return parameter.type.has_value(); };
  if (language() == Language::kIr) return add_signature_types(ir_, kernel);
  if (variables.empty() && std::ranges::all_of(kernel.parameters, is_known)) return;
  // Full debug information can change the code, so it comes from a run of its own.
  std::call_once(debug_ir_made_, [this] {
    Clang::Arguments action = unoptimised_ir_arguments();
    append(action, {"-g", "-fstandalone-debug", "-nogpulib"});
    debug_ir_ = clang_.run_cached(front_end_arguments(action), input_, included_).contents;
  });
  add_debug_types(debug_ir_, kernel, variables);
}

}  // namespace gcnsim::frontend
