#include "frontend/opencl/program/program_binary.h"

#include <fmt/core.h>

// GCC 12 misreads msgpack's matching operators new and delete.
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"
#include <msgpack/adaptor/cpp11/tuple.hpp>
#include <msgpack/adaptor/int.hpp>
#include <msgpack/adaptor/string.hpp>
#include <msgpack/adaptor/vector.hpp>
#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>
#include <sstream>

#include "frontend/support/hash.h"

namespace gcnsim::frontend {

namespace {

// The signature and the version, the hash of the contents in hex, and the contents as MessagePack.
constexpr std::string_view kProgramSignature = "gcnsim program ";
constexpr std::string_view kProgramVersion = "1\n";
using PackedUnit = std::tuple<std::string, Clang::Arguments>;
using PackedProgram = std::tuple<int, std::string, std::vector<PackedUnit>>;

constexpr const char* kDamagedProgram = "the program binary is truncated or damaged";

std::string_view checked_contents(std::string_view bytes) {
  if (!bytes.starts_with(kProgramSignature)) throw InputError("the program binary was not made by gcnsim");
  bytes.remove_prefix(kProgramSignature.size());
  if (!bytes.starts_with(kProgramVersion)) throw InputError("the program binary is of another version of gcnsim");
  bytes.remove_prefix(kProgramVersion.size());
  const std::string_view contents = bytes.substr(std::min(Hash().hex().size(), bytes.size()));
  if (!bytes.starts_with(Hash().add(contents).hex())) throw InputError(kDamagedProgram);
  return contents;
}

}  // namespace

std::string write_program_binary(const ProgramBinary& binary) {
  std::vector<PackedUnit> units;
  for (const ProgramUnit& unit : binary.units) units.emplace_back(unit.text, unit.options);
  std::ostringstream contents;
  msgpack::pack(contents, PackedProgram(static_cast<int>(binary.type), binary.processor, std::move(units)));
  return fmt::format("{}{}{}{}", kProgramSignature, kProgramVersion, Hash().add(contents.view()).hex(),
                     contents.view());
}

ProgramBinary read_program_binary(std::string_view bytes, const isa::Target& target) {
  const std::string_view contents = checked_contents(bytes);
  const auto [type, processor, units] = msgpack::unpack(contents.data(), contents.size())->as<PackedProgram>();
  if (units.empty() || type < 0 || type > static_cast<int>(ProgramType::kExecutable)) throw InputError(kDamagedProgram);
  if (processor != target.name)
    throw InputError(fmt::format("the program binary is for {}, but the device is a {}", processor, target.name));
  ProgramBinary binary{static_cast<ProgramType>(type), processor};
  for (const auto& [text, options] : units) binary.units.push_back({text, options});
  return binary;
}

}  // namespace gcnsim::frontend
