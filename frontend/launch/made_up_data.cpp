#include "frontend/launch/made_up_data.h"

#include <fmt/format.h>

#include "frontend/arguments/fillers.h"

namespace gcnsim::frontend {

void require_data_that_steers(sim::Gpu& gpu, const sim::Launch& launch, const Kernel& kernel,
                              BoundArguments& arguments) {
  const auto dependence_on = [&](std::span<const std::size_t> positions) {
    int variant = 0;
    std::optional<sim::DataDependence> dependence = gpu.find_data_dependence(launch, [&] {
      if (variant == kUnlikeVariants) return false;
      arguments.make_up_unlike_integers(positions, variant++);
      return true;
    });
    arguments.start_afresh();
    return dependence;
  };
  const std::vector<std::size_t> suspects = arguments.made_up_integers();
  const std::optional<sim::DataDependence> dependence = suspects.empty() ? std::nullopt : dependence_on(suspects);
  if (!dependence) return;

  std::vector<std::size_t> culprits = suspects;
  std::erase_if(culprits, [&](const std::size_t& position) { return !dependence_on({&position, 1}); });
  std::vector<std::string> labels;
  std::string real;
  std::string random;
  for (const std::size_t position : culprits.empty() ? suspects : culprits) {
    const std::string& label = labels.emplace_back(parameter_label(kernel, position));
    real += fmt::format(" --arg {0}={0}.npy", label);
    random += fmt::format(" --arg '{}={}'", label, kMadeUpBuffer);
  }
  throw InputError(fmt::format(
      "kernel '{}' needs data for {}: made-up integers would decide {}{}, and so its time\n"
      "Give the real data:{}\n"
      "Or a range, as in --arg '{}=[]:random(LOW,HIGH)'\n"
      "Or ask for values from 0 to 255:{}",
      kernel.name, fmt::join(labels, ", "),
      dependence->kind == sim::DataDependence::Kind::kAddress ? "an address" : "a loop's length",
      dependence->source_line.empty() ? "" : " at " + dependence->source_line, real, labels.front(), random));
}

}  // namespace gcnsim::frontend
