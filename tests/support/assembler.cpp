#include "tests/support/assembler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gcnsim::test {
namespace {

// Runs llvm-mc on one input, in a folder of its own.
class AssemblerRun {
 public:
  AssemblerRun(const isa::Target& target, std::string_view input, std::string_view options) {
    std::string pattern = std::filesystem::temp_directory_path() / "gcnsim-mc-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    folder_ = pattern;
    std::ofstream(folder_ / "in") << input << '\n';
    succeeded_ = shell(fmt::format("llvm-mc-19 -triple=amdgcn -mcpu={} {} in >out", target.name, options));
  }
  ~AssemblerRun() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  bool succeeded() const { return succeeded_; }
  bool shell(std::string_view command) const {
    return std::system(fmt::format("cd '{}' && {} 2>errors", folder_.string(), command).c_str()) == 0;
  }
  std::stringstream file(std::string_view name) const {
    std::stringstream text;
    text << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
    return text;
  }

 private:
  std::filesystem::path folder_;
  bool succeeded_ = false;
};

// Reads on to the next line like "s_nop 0 ; encoding: [0x00,0x00,0x80,0xbf]". Empty at the end.
Translation next_translation(std::istream& listing) {
  constexpr std::string_view kMarker = "; encoding: [";
  for (std::string line; std::getline(listing, line);) {
    const std::size_t marker = line.find(kMarker);
    if (marker == std::string::npos) continue;
    Translation translation{.text = line.substr(1, line.find_last_not_of(' ', marker - 1))};
    for (std::size_t at = line.find("0x", marker); at != std::string::npos; at = line.find("0x", at + 2)) {
      translation.bytes.push_back(static_cast<std::byte>(std::strtoul(&line[at], nullptr, 16)));
    }
    return translation;
  }
  return {};
}

}  // namespace

const isa::Target& target_named(std::string_view name) {
  const isa::Target* target = isa::find_target(name);
  if (target == nullptr) throw std::invalid_argument(fmt::format("no target is called {}", name));
  return *target;
}

std::vector<std::byte> assemble(const isa::Target& target, std::string_view source) {
  const AssemblerRun run(target, source, "-filetype=obj");
  if (!run.succeeded() || !run.shell("llvm-objcopy-19 --dump-section .text=text out")) {
    throw std::runtime_error(run.file("errors").str());
  }
  const std::string text = run.file("text").str();
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

std::vector<Translation> assemble_each(const isa::Target& target, std::span<const std::string> lines) {
  const AssemblerRun run(target, fmt::to_string(fmt::join(lines, "\n")), "-show-encoding");
  std::vector<Translation> results(lines.size());
  std::stringstream errors = run.file("errors");
  for (std::string line; std::getline(errors, line);) {
    const std::size_t cause = line.find("error: ");
    if (line.starts_with("in:") && cause != std::string::npos) {
      results.at(std::stoul(line.substr(3)) - 1).text = line.substr(cause);
    }
  }
  std::stringstream listing = run.file("out");
  for (Translation& result : results) {
    if (!result.text.empty()) continue;
    result = next_translation(listing);
    if (result.bytes.empty()) throw std::runtime_error("llvm-mc stopped early: " + errors.str().substr(0, 2000));
  }
  return results;
}

std::vector<std::string> disassemble_all(const isa::Target& target, std::span<const std::vector<std::byte>> runs) {
  std::string input;
  for (const auto& bytes : runs) {
    input += '[';
    for (const std::byte byte : bytes) input += fmt::format("{:#x} ", std::to_integer<int>(byte));
    input += "]\n";
  }
  std::stringstream listing = AssemblerRun(target, input, "-disassemble -show-encoding").file("out");
  std::vector<std::string> texts;
  for (Translation found; !(found = next_translation(listing)).bytes.empty();) texts.push_back(found.text);
  return texts;
}

}  // namespace gcnsim::test
