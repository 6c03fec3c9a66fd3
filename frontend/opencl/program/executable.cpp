#include "frontend/opencl/program/executable.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/launch/input_file.h"

namespace gcnsim::frontend {

Executable::Executable(const Clang& clang, PortableSource source, const isa::Target& target, const Budget& budget)
    : source_(std::move(source)),
      budget_(budget),
      module_(clang, source_in_memory(*source_language("program" + source_.extension), source_.text), source_.options,
              target),
      warnings_(module_.warnings()) {
  const IrText ir(module_.ir());
  std::vector<BudgetPlan> plans;
  for (const IrKernel& kernel : module_.kernels()) {
    kernels_.push_back(describe_kernel(ir, kernel));
    plans.push_back(plan_budget(kernel, module_.language(), budget_, {}));
  }
  if (plans.empty()) return;
  if (const std::string more = add_builds(plans); !more.empty()) warnings_ += (warnings_.empty() ? "" : "\n") + more;
}

const KernelInfo* Executable::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels_, name, &KernelInfo::name);
  return found == kernels_.end() ? nullptr : &*found;
}

const Build& Executable::build(std::string_view kernel, int group_items) const {
  const auto found = std::ranges::find(module_.kernels(), kernel, &IrKernel::symbol);
  if (found == module_.kernels().end()) throw InputError(fmt::format("the program has no kernel '{}'", kernel));
  const std::optional<int> larger = group_items > group_bound(*found) ? std::optional(group_items) : std::nullopt;
  const BudgetPlan plan = plan_budget(*found, module_.language(), budget_, larger);
  const std::pair key(found->symbol, group_bound(plan.kernel));
  if (group_items > key.second)
    throw InputError(
        fmt::format("kernel '{}' takes groups of at most {} work-items, not {}", kernel, key.second, group_items));

  const std::scoped_lock lock(mutex_);
  if (!builds_.contains(key)) add_builds({&plan, 1});
  return builds_.at(key);
}

const std::vector<KernelParameter>& Executable::typed_parameters(const Kernel& kernel) const {
  const std::scoped_lock lock(mutex_);
  const auto [typed, is_new] = typed_kernels_.try_emplace(kernel.symbol, kernel);
  if (is_new) module_.complete_types(typed->second, {});
  return typed->second.parameters;
}

std::string Executable::add_builds(std::span<const BudgetPlan> plans) const {
  std::vector<IrKernel> changed;
  std::ranges::transform(plans, std::back_inserter(changed), &BudgetPlan::kernel);
  Module::Output output = module_.compile(changed);
  const auto object = std::make_shared<const CodeObject>(std::move(output.contents));
  for (const BudgetPlan& plan : plans)
    builds_[{plan.kernel.symbol, group_bound(plan.kernel)}] = planned_build(object, plan, budget_);
  return output.warnings;
}

}  // namespace gcnsim::frontend
