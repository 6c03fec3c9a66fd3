#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/launch/launch.h"

// The few reads and edits that gcnsim makes in LLVM IR as clang prints it. Linking LLVM for them would
// tie gcnsim to one version, while users may name any clang.
namespace gcnsim::frontend {

// A function's string attributes: "amdgpu-waves-per-eu" is "4,4".
using IrAttributes = std::map<std::string, std::string, std::less<>>;

struct IrKernel {
  std::string symbol;
  IrAttributes attributes;
  std::optional<sim::Dim3> required_group;
  bool has_argument_info = false;  // as clang gives every OpenCL kernel
};

class IrText {
 public:
  // The text must outlive this.
  explicit IrText(std::string_view text);

  std::vector<IrKernel> kernels() const;
  // A kernel's parameters, each with its type first: "<4 x float> noundef %1".
  std::vector<std::string_view> kernel_parameters(std::string_view symbol) const;
  // What a kernel's line holds after its parameters.
  std::string_view kernel_trailer(std::string_view symbol) const;
  // The definition of a metadata node or a variable, "!12" or "@x"; empty if there is none.
  std::string_view node(std::string_view reference) const;
  // The entries of a node such as "!{null, !3}".
  std::vector<std::string_view> tuple(std::string_view reference) const;

  // The text with each of these kernels' string attributes replaced. Other functions keep theirs.
  std::string with_attributes(const std::vector<IrKernel>& kernels) const;

 private:
  struct KernelLine {
    std::string symbol;
    std::string_view parameters;
    std::string_view trailer;
    std::string_view group;  // "#3", or empty at the place for it
  };

  std::string_view text_;
  std::vector<KernelLine> kernel_lines_;
  std::map<std::string_view, std::string_view> definitions_;  // of attribute groups, metadata and variables
};

// Whether it expects the hidden arguments of code object v5 and later. IR that does not say is older.
bool uses_v5_arguments(std::string_view ir);

// Removes the processor and features that the IR's functions were compiled for.
std::string without_target(std::string ir);

// Removes the use-list orders of literal constants. No pass walks those lists, and LLVM can print one with fewer
// entries than it then expects to read.
std::string without_literal_use_orders(std::string ir);

// Replaces the device library's amd_qsad, an instruction that gfx6 lacks, with four instructions that gfx6 has.
std::string without_quad_sad(std::string ir);

}  // namespace gcnsim::frontend
