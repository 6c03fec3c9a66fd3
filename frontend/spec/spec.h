#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/launch/mode.h"

// The three values that describe a simulation: what to compile, what to launch, and how to run it.
namespace gcnsim::frontend {

// The most registers that a wave may have. Where one is absent, the compiler chooses.
struct Budget {
  std::optional<int> vgprs;  // on gfx908, AGPRs likewise; from gfx90a on, both kinds together
  std::optional<int> sgprs;  // with VCC and the other extras
  // Meets `vgprs` by rewriting the code of the compiler's own choice, as is always done where there is no source.
  bool by_rewriting = false;

  bool is_set() const { return vgprs || sgprs; }
  auto operator<=>(const Budget&) const = default;
};

struct CompileSpec {
  std::filesystem::path file;        // its extension gives the language
  std::optional<std::string> text;   // OpenCL, HIP or IR to use in place of the file's contents
  std::string kernel;                // empty for the file's only one
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::filesystem::path> includes;
  std::vector<std::string> build_options;
  std::string compiler;  // empty for the default
  Budget budget;
  std::filesystem::path stands_for;  // a program's own binary, if `file` is the source that it was built from

  auto operator<=>(const CompileSpec&) const = default;
};

// A value for a kernel's parameter or a device variable, or a place to save one.
struct Assignment {
  std::string name;
  std::string value;  // as --arg spells it; for a dump, a file
  std::string place;  // "a.toml:3", if a file gave it
  // The caller's memory. Where there is input, `value` gives only its type and length.
  std::span<const std::byte> input;
  std::span<std::byte> output;

  bool operator==(const Assignment& other) const {
    return name == other.name && value == other.value && input.data() == other.input.data();
  }
};

struct LaunchSpec {
  std::optional<sim::Dim3> global;        // in work-items
  std::optional<sim::Dim3> local;         // if absent, the kernel's required size, or up to 256 items
  std::vector<Assignment> args;           // of two for one parameter, the later wins
  std::vector<Assignment> buffers;        // that arguments share
  std::optional<int> dynamic_lds_bytes;   // HIP's extern __shared__
  std::array<std::uint64_t, 3> offset{};  // of the first work-item's global id
  int dimensions = 1;                     // what get_work_dim() gives, unless the grid has more
  bool global_has_commas = false;         // as it was typed, where they may have been meant to group thousands
  // Sizes that follow macros, scalars or the group, each named by its option: {"global", "ceil(N / TILE)"}.
  std::vector<Assignment> expressions;
  // What a capture needs to put everything where its program had it.
  std::uint64_t code_address = 0;  // of the code object; 0 for anywhere
  std::filesystem::path heap;      // a .npy file of what malloc had in use

  bool operator==(const LaunchSpec&) const = default;
};

struct Request;

struct RunSpec {
  std::string device;                 // a card, a target or a device file; empty for the default, or a binary's own
  std::vector<std::string> settings;  // KEY=VALUE
  std::optional<sim::Mode> mode;      // if absent, timed or sampled by the launch's length
  std::optional<int> reserve_vgprs;   // to allocate, in place of what the code asks for
  std::optional<std::int64_t> max_cycles;
  bool warm = false;
  bool check = false;
  std::string device_place;  // "a.toml:3", if a file named the device
  sim::Priority priority = sim::Priority::kNormal;
  std::vector<int> cus;  // that the launch may use, in ascending order; none means all
  // Launches that start with this one, on its device. Their own device, settings, mode, `warm` and `with` are not used.
  std::vector<std::shared_ptr<const Request>> with;

  bool operator==(const RunSpec&) const = default;
};

struct Request {
  CompileSpec compile;
  LaunchSpec launch;
  RunSpec run;
};

// The register counts that a sweep combines.
struct RegisterLists {
  std::vector<int> vgprs;
  std::vector<int> sgprs;
  std::vector<int> reserve_vgprs;
};

}  // namespace gcnsim::frontend
