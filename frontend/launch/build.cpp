#include "frontend/launch/build.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/arguments/buffer_value.h"
#include "frontend/code_object/names.h"
#include "frontend/compiler/budget_plan.h"
#include "frontend/compiler/callees.h"
#include "frontend/device/device_file.h"
#include "frontend/launch/dynamic_lds.h"
#include "frontend/launch/group_size.h"
#include "frontend/launch/input_file.h"
#include "frontend/support/stopwatch.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend {

namespace {

const IrKernel& launch_kernel(const Module& module, const LaunchSpec& spec) {
  std::vector<std::string> symbols;
  std::ranges::transform(module.kernels(), std::back_inserter(symbols), &IrKernel::symbol);
  return module.kernels()[at_place(spec.file.string(), [&] { return choose_kernel(symbols, spec.kernel); })];
}

std::string describe_budget(const Budget& budget) {
  if (budget.vgprs && budget.sgprs) return fmt::format("{} VGPRs and {} SGPRs", *budget.vgprs, *budget.sgprs);
  return budget.vgprs ? fmt::format("{} VGPRs", *budget.vgprs) : fmt::format("{} SGPRs", *budget.sgprs);
}

void add_warnings(Build& build, const std::string& warnings) {
  if (!warnings.empty()) build.notes.push_back({Note::Kind::kCompilerWarning, "The compiler warns:\n" + warnings});
}

bool gives_lds(const LaunchSpec& spec) {
  return spec.dynamic_lds_bytes || std::ranges::any_of(spec.args, describes_local, &Assignment::value);
}

void note_printf_stub(Build& build) {
  if (std::ranges::count(build.object->functions(), "printf", &Function::name) == 0) return;
  build.notes.push_back({Note::Kind::kCompilerWarning,
                         "This code was linked with the device library's printf, a stub that prints nothing on a GPU "
                         "either. To see the text, give gcnsim the source."});
}

void add_default_lds(Build& build, const LaunchSpec& spec) {
  constexpr int kDefaultLdsKib = 16;
  if (gives_lds(spec)) return;
  build.kernel.lds_bytes = kDefaultLdsKib << 10;
  build.may_lose_lds_stores = false;
  build.notes.push_back(
      {Note::Kind::kLds,
       fmt::format("Each group has {} KiB of LDS; --dynamic-lds BYTES chooses another size.", kDefaultLdsKib)});
}

// Else each value of a macro would run the same code, and seem to make no difference.
void require_source_for_options(const LaunchSpec& spec) {
  const std::optional<Language> language = source_language(spec.file);
  if (is_assembly_file(spec.file) || (language && language != Language::kIr)) return;
  if (!spec.defines.empty() || (!language && !spec.build_options.empty()))
    throw InputError(
        fmt::format("{} is compiled already, so {} cannot change it\nGive its source, or leave the option out",
                    spec.file.string(), spec.defines.empty() ? "--build-options" : "-D"));
}

Build build_machine_code(const LaunchSpec& spec, const isa::Target& target) {
  const MachineCode code = open_machine_code(spec, target);
  Build build{.object = code.object,
              .kernel = at_place(spec.file.string(), [&] { return code.object->kernel(spec.kernel); })};
  build.variables.assign(code.object->variables().begin(), code.object->variables().end());
  add_warnings(build, code.warnings);
  build.may_lose_lds_stores = is_assembly_by_hand(spec.file);
  if (code.needs_lds) add_default_lds(build, spec);
  if (!build.kernel.declares_parameters) {
    std::vector<Assignment> args = spec.args;
    std::erase_if(args, [&](const Assignment& arg) {
      return std::ranges::count(build.variables, arg.name, &DeviceVariable::name) != 0;
    });
    declare_parameters(build.kernel, args);
  }
  return build;
}

// IR that promises whole groups, and lacks what clang gives every OpenCL kernel, came from HIP.
Dialect dialect_of(const Module& module, const IrKernel& kernel) {
  if (kernel.has_argument_info) return Dialect::kOpenCl;
  const auto uniform = kernel.attributes.find("uniform-work-group-size");
  const bool has_whole_groups = uniform != kernel.attributes.end() && uniform->second == "true";
  return module.language() == Language::kHip || has_whole_groups ? Dialect::kHip : Dialect::kNone;
}

sim::Dim3 planned_group(const IrKernel& kernel, const LaunchSpec& spec) {
  return choose_group(spec, kernel.required_group, group_bound(kernel));
}

BudgetPlan plan_launch(const Module& module, const LaunchSpec& spec, const Budget& budget) {
  const IrKernel& kernel = launch_kernel(module, spec);
  const sim::Dim3 group = planned_group(kernel, spec);
  BudgetPlan plan = plan_budget(kernel, module.language(), budget, group_items(group));
  if (spec.global && has_partial_group(*spec.global, group) && dialect_of(module, kernel) != Dialect::kHip)
    allow_partial_groups(plan);
  return plan;
}

Module::Output compile_plan(const Module& module, const LaunchSpec& spec, const BudgetPlan& plan,
                            const Budget& budget) try {
  return module.compile({plan.kernel});
} catch (const CompileError& error) {
  if (!budget.is_set()) throw;
  // The budget is to blame only if the kernel compiles without it.
  module.compile({plan_launch(module, spec, {}).kernel});
  const std::string_view cause = text_after(error.what(), "error: ", "\n");
  throw BudgetError(fmt::format("the compiler cannot fit the kernel in {}: {}", describe_budget(budget),
                                cause.empty() ? "it crashed" : cause));
}

}  // namespace

std::string Build::budget_failure() const {
  return fmt::format("not met: the compiler still used {} VGPRs and {} SGPRs", kernel.vgprs, kernel.sgprs);
}

Build planned_build(const std::shared_ptr<const CodeObject>& object, const BudgetPlan& plan, const Budget& budget) {
  return {.object = object,
          .kernel = object->kernel(plan.kernel.symbol),
          .variables = {object->variables().begin(), object->variables().end()},
          .budget = budget,
          .attribute = plan.attribute,
          .notes = plan.notes};
}

sim::Device launch_device(const LaunchSpec& spec) {
  if (!spec.device.empty())
    return at_place(spec.device_place, [&] { return load_device(spec.device, spec.settings).device; });
  const isa::Target* usual = load_device(kDefaultDevice).device.target;
  const isa::Target* own = file_target(spec, *usual);
  return load_device(own == nullptr || own == usual ? kDefaultDevice : own->name, spec.settings).device;
}

KernelBuilder::KernelBuilder(const LaunchSpec& spec, const isa::Target& target) : spec_(spec) {
  const Stopwatch stopwatch;
  require_source_for_options(spec);
  if (source_language(spec.file)) {
    module_ = open_source(spec, target);
    launch_kernel(*module_, spec);
  } else {
    machine_code_ = build_machine_code(spec, target);
  }
  opening_seconds_ = stopwatch.seconds();
}

int KernelBuilder::planned_group_items() const {
  return group_items(planned_group(launch_kernel(*module_, spec_), spec_));
}

Build KernelBuilder::build(const Budget& budget) const {
  if (!has_source() && budget.is_set())
    throw InputError(
        fmt::format("--vgprs and --sgprs recompile the kernel, so they need its source, but {} is machine code; "
                    "--reserve-vgprs changes its occupancy without recompiling",
                    spec_.file.string()));
  const Stopwatch stopwatch;
  Build build = has_source() ? compile(budget) : machine_code_;
  require_apertures(*build.object, build.kernel);
  note_printf_stub(build);
  build.kernel.needs_dynamic_lds =
      needs_dynamic_lds(*build.object, build.kernel, has_source() ? std::string_view(module_->ir()) : "");
  build.compile_seconds = opening_seconds_ + stopwatch.seconds();
  return build;
}

Build KernelBuilder::compile(const Budget& budget) const {
  const BudgetPlan plan = plan_launch(*module_, spec_, budget);
  Module::Output output = compile_plan(*module_, spec_, plan, budget);
  const auto object = std::make_shared<CodeObject>(std::move(output.contents));
  Build build = planned_build(object, plan, budget);
  build.kernel.dialect = dialect_of(*module_, plan.kernel);
  module_->complete_types(build.kernel, build.variables);
  add_warnings(build, module_->warnings());
  add_warnings(build, output.warnings);

  const std::string& processor = module_->original_processor();
  if (!processor.empty() && processor != object->target().name)
    build.notes.push_back({Note::Kind::kTarget, fmt::format("The IR was made for {}, and was compiled for {}.",
                                                            processor, object->target().name)});
  if (output.needed_inlining_options)
    build.notes.push_back(
        {Note::Kind::kBudget,
         fmt::format("Functions were inlined as ROCm 5 does. Plain clang needs '{}' for the same code.",
                     fmt::join(inlining_options(), " "))});
  if (!build.meets_budget() && object->functions().size() > object->kernels().size())
    build.notes.push_back({Note::Kind::kBudget,
                           "Functions that are recursive or marked noinline stay calls, and do not keep to the "
                           "kernel's budget."});
  return build;
}

}  // namespace gcnsim::frontend
