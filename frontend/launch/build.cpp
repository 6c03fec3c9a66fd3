#include "frontend/launch/build.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/arguments/buffer_value.h"
#include "frontend/code_object/names.h"
#include "frontend/compiler/budget_plan.h"
#include "frontend/compiler/callees.h"
#include "frontend/device/device_file.h"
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
  return spec.dynamic_lds_bytes != 0 || std::ranges::any_of(spec.args, describes_local, &Assignment::value);
}

// The metadata tells only of kernels that have other hidden arguments too.
bool expects_dynamic_lds(const Build& build) {
  const Kernel& kernel = build.kernel;
  const auto touches_lds = [&](const isa::Instruction& instruction) {
    return instruction.offset - kernel.entry_offset < kernel.code_bytes && isa::is_data_share(instruction.cost) &&
           instruction.cost != isa::Cost::kLdsCrossbar && !instruction.memory.gds;
  };
  return std::ranges::count(kernel.hidden_arguments, "hidden_dynamic_lds_size", &HiddenArgument::kind) != 0 ||
         (kernel.lds_bytes == 0 && std::ranges::any_of(build.object->program()->instructions(), touches_lds));
}

// A pointer to LDS that has no size is an error of its own.
void note_unsized_lds(Build& build, const LaunchSpec& spec) {
  const bool has_pointer =
      std::ranges::count(build.kernel.parameters, KernelParameter::Kind::kLocal, &KernelParameter::kind) != 0;
  if (has_pointer || gives_lds(spec) || !expects_dynamic_lds(build)) return;
  build.notes.push_back(
      {Note::Kind::kLds,
       "The kernel uses LDS that the launch must supply, such as an extern __shared__ array. It has none, so it "
       "reads zeros and its occupancy may be too high. Give its size with --dynamic-lds BYTES."});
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
  build.notes.push_back(
      {Note::Kind::kLds,
       fmt::format("Each group has {} KiB of LDS; --dynamic-lds BYTES chooses another size.", kDefaultLdsKib)});
}

Build build_machine_code(const LaunchSpec& spec, const isa::Target& target) {
  const MachineCode code = open_machine_code(spec, target);
  Build build{.object = code.object,
              .kernel = at_place(spec.file.string(), [&] { return code.object->kernel(spec.kernel); })};
  build.variables.assign(code.object->variables().begin(), code.object->variables().end());
  add_warnings(build, code.warnings);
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

sim::Dim3 planned_group(const IrKernel& kernel, const LaunchSpec& spec) {
  return choose_group(spec, kernel.required_group, group_bound(kernel));
}

BudgetPlan plan_launch(const Module& module, const LaunchSpec& spec, const Budget& budget) {
  const IrKernel& kernel = launch_kernel(module, spec);
  const sim::Dim3 group = planned_group(kernel, spec);
  BudgetPlan plan = plan_budget(kernel, module.language(), budget, group_items(group));
  if (spec.global && has_partial_group(*spec.global, group)) allow_partial_groups(plan);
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
  note_unsized_lds(build, spec_);
  require_apertures(*build.object, build.kernel);
  note_printf_stub(build);
  build.compile_seconds = opening_seconds_ + stopwatch.seconds();
  return build;
}

Build KernelBuilder::compile(const Budget& budget) const {
  const BudgetPlan plan = plan_launch(*module_, spec_, budget);
  Module::Output output = compile_plan(*module_, spec_, plan, budget);
  const auto object = std::make_shared<CodeObject>(std::move(output.contents));
  Build build = planned_build(object, plan, budget);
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
