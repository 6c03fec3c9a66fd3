// One program holds every target: fuzzers --target=NAME [libFuzzer's options] [INPUT...]

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

#include "tests/fuzz/fuzzer.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace gcnsim::fuzz {
namespace {

struct NamedFuzzer {
  std::string_view name;
  std::unique_ptr<Fuzzer> (*make)();
};

// The slowest first, so that parallel runs end together.
constexpr auto kFuzzers = std::to_array<NamedFuzzer>({
    {"execution", execution_fuzzer},
    {"code_object", code_object_fuzzer},
    {"decoder", decoder_fuzzer},
    {"device", device_fuzzer},
    {"arguments", arguments_fuzzer},
    {"launch", launch_fuzzer},
    {"bundle", bundle_fuzzer},
    {"npy", npy_fuzzer},
});

// libFuzzer's entry points take no context.
std::unique_ptr<Fuzzer> chosen;

void write_seeds(const Inputs& seeds) {
  std::filesystem::remove_all("seeds");
  std::filesystem::create_directory("seeds");
  for (std::size_t i = 0; i < seeds.size(); ++i) std::ofstream(fmt::format("seeds/{}", i)) << seeds[i];
}

void write_dictionary(const Inputs& words) {
  std::ofstream file("dictionary");
  file << "# Written at each start\n";
  for (const std::string& word : words) {
    const std::vector<std::uint8_t> bytes(word.begin(), word.end());
    file << fmt::format("\"\\x{:02x}\"\n", fmt::join(bytes, "\\x"));
  }
}

// Without a target, lists them and exits. libFuzzer ignores an option with two dashes.
void start(std::span<char*> arguments) {
  for (const auto& [name, make] : kFuzzers) {
    if (std::ranges::count(arguments, fmt::format("--target={}", name)) == 0) continue;
    const std::filesystem::path folder = std::filesystem::path(GCNSIM_FUZZ_RUNS) / name;
    std::filesystem::create_directories(folder);
    std::filesystem::current_path(folder);
    chosen = make();
    write_seeds(chosen->seeds());
    write_dictionary(chosen->dictionary());
    return;
  }
  for (const NamedFuzzer& fuzzer : kFuzzers) fmt::print("{}\n", fuzzer.name);
  std::exit(arguments.size() == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace

std::size_t Fuzzer::mutate(std::span<std::uint8_t> room, std::size_t size, unsigned /*seed*/) const {
  return LLVMFuzzerMutate(room.data(), size, room.size());
}

void require(bool holds, std::string_view property, std::source_location place) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: ERROR: it does not hold that {}\n", place.file_name(), place.line(), property);
  std::abort();
}

}  // namespace gcnsim::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  gcnsim::fuzz::start({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return gcnsim::fuzz::chosen->mutate({data, room}, size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gcnsim::fuzz::succeeds([&] { gcnsim::fuzz::chosen->test({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
