// Reports how many of the gfx6 to gfx9 encodings in LLVM's assembler tests survive decoding, printing and
// reassembly. Its argument is the folder llvm/test/MC/AMDGPU of LLVM 19's source.

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <set>

#include "tests/support/round_trip.h"

namespace {

using gcnsim::isa::Target;
using Encoding = std::vector<std::byte>;
using EncodingsByTarget = std::map<const Target*, std::set<Encoding>>;

// Null for processors of other families.
const Target* target_of_run(const std::string& run) {
  static const std::map<std::string, std::string> kChips{
      {"", "gfx600"},       {"generic", "gfx600"}, {"tahiti", "gfx600"}, {"pitcairn", "gfx601"},  {"verde", "gfx601"},
      {"kaveri", "gfx700"}, {"hawaii", "gfx701"},  {"kabini", "gfx703"}, {"bonaire", "gfx704"},   {"carrizo", "gfx801"},
      {"tonga", "gfx802"},  {"iceland", "gfx802"}, {"fiji", "gfx803"},   {"polaris10", "gfx803"}, {"stoney", "gfx810"}};
  std::smatch cpu;
  std::regex_search(run, cpu, std::regex("-mcpu[= ](\\S+)"));
  const auto chip = kChips.find(cpu[1]);
  return gcnsim::isa::find_target(chip != kChips.end() ? chip->second : cpu[1].str());
}

std::vector<std::string> matches(const std::string& text, const std::regex& pattern, int group = 0) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, group), std::sregex_token_iterator()};
}

// A RUN line ties a processor to the prefixes of the comments that hold its expected encodings.
void collect(const std::filesystem::path& file, EncodingsByTarget& encodings) {
  static const std::regex kPrefixOption("-check-prefix(?:es)?[= ](\\S+)");
  static const std::regex kPrefix("[^,]+");
  static const std::regex kExpectation(R"(^\s*(?://|;|#)\s*([\w-]+?)(?:-NEXT|-DAG)?\s*:.*\[((?:0x\w\w,?){4,8})\])");
  static const std::regex kByte("0x\\w\\w");
  std::map<std::string, std::set<const Target*>> targets_by_prefix;
  std::ifstream input(file);
  for (std::string line; std::getline(input, line);) {
    std::smatch expectation;
    if (line.find("RUN:") != std::string::npos) {
      const Target* target = target_of_run(line);
      if (target == nullptr || line.find("-show-encoding") == std::string::npos) continue;
      std::vector<std::string> options = matches(line, kPrefixOption, 1);
      if (options.empty()) options = {"CHECK"};
      for (const std::string& option : options) {
        for (const std::string& prefix : matches(option, kPrefix)) targets_by_prefix[prefix].insert(target);
      }
    } else if (!targets_by_prefix.empty() && std::regex_search(line, expectation, kExpectation)) {
      Encoding bytes;
      for (const std::string& byte : matches(expectation[2], kByte))
        bytes.push_back(std::byte(std::stoi(byte, nullptr, 16)));
      for (const Target* target : targets_by_prefix[expectation[1]]) encodings[target].insert(bytes);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 || !std::filesystem::is_directory(argv[1])) {
    fmt::print(stderr, "usage: llvm_encodings LLVM-SOURCE/llvm/test/MC/AMDGPU\n");
    return 2;
  }
  EncodingsByTarget encodings;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    if (entry.path().extension() == ".s") collect(entry.path(), encodings);
  }
  std::size_t total = 0;
  std::size_t failed = 0;
  for (const auto& [target, distinct] : encodings) {
    const auto failures = gcnsim::test::round_trip_failures(*target, std::vector(distinct.begin(), distinct.end()));
    for (const std::string& failure : failures) fmt::print(stderr, "{}\n", failure);
    fmt::print("{}  {:6} of {:6}\n", target->name, distinct.size() - failures.size(), distinct.size());
    total += distinct.size();
    failed += failures.size();
  }
  fmt::print("all     {:6} of {:6} encodings round-trip\n", total - failed, total);
  return total > 0 && failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
