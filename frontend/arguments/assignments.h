#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/code_object/kernel.h"
#include "frontend/spec/spec.h"
#include "frontend/support/place.h"

// Matches what the user gave to a kernel's parameters, without touching a device.
namespace gcnsim::frontend {

// The position of the parameter with this name or number.
std::optional<std::size_t> find_parameter(const Kernel& kernel, std::string_view name);

// A parameter's name, or its position if the code object has no names.
std::string parameter_label(const Kernel& kernel, std::size_t position);

// The last assignment to a parameter, or null if there is none.
const Assignment* find_assignment(const Kernel& kernel, std::size_t position, std::span<const Assignment> args);

// Throws InputError, with names and types, if parameters of these kinds have no value.
void require_values(const Kernel& kernel, std::span<const Assignment> args,
                    std::initializer_list<KernelParameter::Kind> kinds);

// For code without metadata: makes each assignment a parameter, in order, aligned as in a C struct.
void declare_parameters(Kernel& kernel, std::span<const Assignment> args);

// Runs `work`, and names the assignment in any InputError from it.
template <typename Work>
auto explaining(const Assignment& assignment, Work&& work) {
  return at_place(with_place(assignment.place, "argument " + assignment.name + '=' + assignment.value), work);
}

}  // namespace gcnsim::frontend
