#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/code_object/code_object.h"
#include "frontend/compiler/budget.h"
#include "frontend/launch/launch_spec.h"
#include "frontend/support/note.h"
#include "sim/device/device.h"

namespace gcnsim::frontend {

class Module;
struct BudgetPlan;

// A launch's kernel as machine code.
struct Build {
  std::shared_ptr<const CodeObject> object;
  Kernel kernel;
  std::vector<DeviceVariable> variables;  // the object's, with the types that the source gives them
  Budget budget;
  // What to paste before the kernel, in its language's spelling, to get this binary. Empty if nothing is needed.
  std::string attribute;
  std::vector<Note> notes;  // a bound that was raised, attributes that were overridden, compiler warnings
  // Only assembly by hand that knows the size of its LDS can mean a store past it to be dropped.
  bool may_lose_lds_stores = false;
  double compile_seconds = 0;

  // The compiler may exceed a budget without failing.
  bool meets_budget() const {
    return kernel.vgprs <= budget.vgprs.value_or(kernel.vgprs) && kernel.sgprs <= budget.sgprs.value_or(kernel.sgprs);
  }
  // Why it does not.
  std::string budget_failure() const;
  // Builds with equal identities need simulating only once.
  Hash identity() const { return object->identity(kernel); }
};

// The plan's kernel, in an object that was compiled by that plan.
Build planned_build(const std::shared_ptr<const CodeObject>& object, const BudgetPlan& plan, const Budget& budget);

// The launch's device with its settings. If it names none, a binary's own target picks it. Throws InputError.
sim::Device launch_device(const LaunchSpec& spec);

// Turns any kind of input file into builds of the launch's kernel. Several threads may share one.
class KernelBuilder {
 public:
  // Runs the compiler's front end, or reads the binary. Throws InputError, with the compiler's message.
  KernelBuilder(const LaunchSpec& spec, const isa::Target& target);

  // False for assembly and binaries, which take no budget.
  bool has_source() const { return module_ != nullptr; }
  // The size of group for which a source will be compiled.
  int planned_group_items() const;
  // Throws BudgetError if the budget is too small, and InputError for any other failure.
  Build build(const Budget& budget = {}) const;

 private:
  Build compile(const Budget& budget) const;

  LaunchSpec spec_;
  std::shared_ptr<const Module> module_;
  Build machine_code_;  // where there is no source
  double opening_seconds_ = 0;
};

}  // namespace gcnsim::frontend
