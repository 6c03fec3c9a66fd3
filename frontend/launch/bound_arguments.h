#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/code_object/code_object.h"
#include "frontend/launch/pointer_binder.h"
#include "frontend/runtime/kernel_launch.h"
#include "frontend/support/note.h"

namespace gcnsim::frontend {

// An argument for each parameter, of which only the pointers to LDS have their values. Throws InputError.
std::vector<KernelArgument> local_arguments(const Kernel& kernel, std::span<const Assignment> args);

// A kernel's buffers and device variables in a device's memory, and the argument bytes that point to them. Functions
// that take user input throw InputError.
class BoundArguments {
 public:
  // `variables` are the names that `args` may hold beside parameters.
  BoundArguments(isa::AddressSpace& memory, Kernel kernel, std::span<const DeviceVariable> variables,
                 std::span<const Assignment> args, std::span<const Assignment> shared_buffers,
                 EarlierLaunches earlier = {});
  BoundArguments(const BoundArguments&) = delete;
  BoundArguments& operator=(const BoundArguments&) = delete;

  // Gives the variables their values, once their code object is loaded. Only then are all buffers complete.
  void bind_variables(isa::Address code_object);

  const std::vector<KernelArgument>& arguments() const { return arguments_; }
  const std::vector<MadeUp>& made_up() const { return binder_->made_up(); }
  bool borrows() const { return binder_->borrows(); }
  // A note that names the buffers for which gcnsim made up data.
  std::vector<Note> notes() const;

  LaunchBuffer find(std::string_view name) const;
  std::span<std::byte> bytes(std::string_view name, std::size_t count) const;
  // Saves a buffer as a .npy file.
  void dump(const Assignment& dump) const;
  // Copies what the kernel wrote to the caller's array that a buffer was made from.
  void write_back(const Assignment& array) const;

  LaunchBuffers& buffers() { return buffers_; }
  const LaunchBuffers& buffers() const { return buffers_; }
  Hash output_hash() const { return buffers_.output_hash(); }
  void restore() { buffers_.restore(); }

 private:
  bool is_for_kernel(std::string_view name) const;
  // Refuses a name that is not the kernel's, unless it is that of an entry in a shared list.
  void require_member_of_list(const Assignment& arg, std::span<const Assignment> shared_buffers) const;
  // Where in a variable the name points, as in "" or ".size"; nothing if it is not that variable's.
  std::optional<std::string_view> path_in(const DeviceVariable& variable, std::string_view name) const;
  std::string bind_parameter(std::size_t position);
  void assign_variable(const DeviceVariable& variable, Given given, LaunchBuffer& buffer);
  std::optional<LaunchBuffer> look_up(std::string_view name) const;

  Kernel kernel_;
  std::vector<DeviceVariable> variables_;
  std::vector<Assignment> args_;
  std::vector<KernelArgument> arguments_;
  LaunchBuffers buffers_;
  std::optional<PointerBinder> binder_;
};

}  // namespace gcnsim::frontend
