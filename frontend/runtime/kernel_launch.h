#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/runtime/build.h"
#include "frontend/runtime/dispatch.h"
#include "sim/gpu/overlap.h"

namespace gcnsim::frontend {

class DeviceBuffer;

// One argument of a kernel. Which members are used depends on the parameter's kind.
struct KernelArgument {
  std::string bytes;              // of a value, or of an address; empty for a null pointer
  std::uint64_t local_bytes = 0;  // that a pointer to LDS asks for
  // Set for a buffer that a program passed through an API: the buffer, and the range that the argument covers.
  std::shared_ptr<DeviceBuffer> buffer;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// One launch of a build, independent of the API that asked for it.
struct LaunchCall {
  Grid grid;
  std::vector<KernelArgument> arguments;  // by parameter position
  int dynamic_lds_bytes = 0;
  std::optional<int> reserve_vgprs;
  bool is_cooperative = false;  // all of its groups are resident together, and may meet at a grid barrier
};

// LDS holds the kernel's own variables, then HIP's dynamic part, then what each pointer to LDS asks for.
struct LdsLayout {
  int bytes = 0;
  std::vector<std::uint32_t> offsets;  // by parameter position
};
LdsLayout lay_out_lds(const Kernel& kernel, std::span<const KernelArgument> arguments, int dynamic_bytes);

// What one group asks of a CU. Throws InputError if it is too large for any, or reserves too few registers.
sim::Demand group_demand(const Kernel& kernel, const LaunchCall& call);

// Throws InputError, with the arithmetic, unless the device can hold so many groups at once.
void require_resident(const sim::Device& device, const sim::Demand& demand, std::uint64_t groups);

// A launch that is ready on a device. Every kernel that gcnsim runs is launched here.
class KernelLaunch {
 public:
  struct Outcome {
    sim::Statistics statistics;
    std::string printed_text;
    std::string first_overrun;  // an overrun that a real card tolerates; empty if there was none
  };

  // The build's code object is loaded at `code`. The device and the build must outlive this.
  KernelLaunch(sim::Gpu& gpu, const Build& build, isa::Address code, const LaunchCall& call);

  const sim::Launch& launch() const { return dispatch_.launch(); }

  // These throw Fault, with the source line, if the kernel faults or hangs. Short of that, only run() changes memory.
  sim::Mode choose_mode(const sim::RunOptions& options) const;
  std::vector<double> rough_loads(const sim::RunOptions& options) const;
  // Runs the launch under the checker. Throws Fault if that finds an error.
  sim::CheckReport check(const sim::RunOptions& options) const;
  // The same, but if the launch cannot end without the others, it warns of that and has no report.
  std::optional<sim::CheckReport> check_among_others(const sim::RunOptions& options,
                                                     const std::function<void(std::string)>& warn) const;
  // Returns its number there.
  std::size_t join(sim::Overlap& overlap, const sim::RunOptions& options, sim::Cycle start = 0) const;
  Outcome run(const sim::RunOptions& options);
  // What the kernel has printed that no Outcome holds, which after a Fault is all that it printed before.
  std::string take_printed_text(Hostcalls::Waves others = Hostcalls::Waves::kEnded);

 private:
  void print_up_to_fault(sim::RunOptions options) const;

  sim::Gpu& gpu_;
  const Build& build_;
  Dispatch dispatch_;
};

}  // namespace gcnsim::frontend
