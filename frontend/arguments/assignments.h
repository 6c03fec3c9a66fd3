#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/code_object/kernel.h"
#include "frontend/support/place.h"

// Matches what the user gave to a kernel's parameters, without touching a device.
namespace gcnsim::frontend {

// NAME=VALUE, for a kernel's parameter or a device variable.
struct Assignment {
  std::string name;
  std::string value;
  std::string place;  // "a.toml:3", if a file gave it

  bool operator==(const Assignment& other) const { return name == other.name && value == other.value; }
};

// The position of the parameter with this name or number.
std::optional<std::size_t> find_parameter(const Kernel& kernel, std::string_view name);

// Its name, or its position where the code object has no names.
std::string parameter_label(const Kernel& kernel, std::size_t position);

// The last one for a parameter; null if there is none.
const Assignment* find_assignment(const Kernel& kernel, std::size_t position, std::span<const Assignment> args);

// Throws InputError, with names and types, if parameters of these kinds have no value.
void require_values(const Kernel& kernel, std::span<const Assignment> args,
                    std::initializer_list<KernelParameter::Kind> kinds);

// LDS holds the kernel's own variables, then HIP's dynamic part, then what each pointer to LDS asks for.
struct LdsLayout {
  int bytes = 0;
  std::vector<std::uint32_t> offsets;  // by parameter position
};
LdsLayout lay_out_lds(const Kernel& kernel, std::span<const Assignment> args, int dynamic_bytes);
// `local_bytes` is by parameter position.
LdsLayout lay_out_lds(const Kernel& kernel, std::span<const std::uint64_t> local_bytes, int dynamic_bytes);

// For code without metadata: makes each assignment a parameter, in order, aligned as in a C struct.
void declare_parameters(Kernel& kernel, std::span<const Assignment> args);

// Runs `work`, and names the assignment in any InputError from it.
template <typename Work>
auto explaining(const Assignment& assignment, Work&& work) {
  return at_place(with_place(assignment.place, "argument " + assignment.name + '=' + assignment.value), work);
}

}  // namespace gcnsim::frontend
