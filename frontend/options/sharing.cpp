#include "frontend/options/sharing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "frontend/options/parsed_launch.h"
#include "frontend/support/shell_words.h"
#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::frontend {
namespace {

constexpr int kMostMaskedCus = 1 << 16;

void add_masked_bits(std::set<int>& cus, std::string_view digits) {
  for (int first = 0; !digits.empty(); first += 4, digits.remove_suffix(1)) {
    const std::size_t bits = std::string_view("0123456789abcdef").find(digits.back());
    if (bits == std::string_view::npos) throw InputError(fmt::format("'{}' is not a hexadecimal digit", digits.back()));
    for (int bit = 0; bit < 4; ++bit)
      if ((bits >> bit & 1) != 0) cus.insert(first + bit);
  }
}

void add_masked_range(std::set<int>& cus, std::string_view range) {
  const std::vector<std::string_view> ends = split(range, "-");
  const std::optional<int> first = parse_number<int>(trimmed(ends.front()));
  const std::optional<int> last = parse_number<int>(trimmed(ends.back()));
  if (ends.size() > 2 || !first || !last || *first > *last || *last >= kMostMaskedCus)
    throw InputError(fmt::format("'{}' is not a CU's number or a range of them, such as 0-7", range));
  for (int cu = *first; cu <= *last; ++cu) cus.insert(cu);
}

void apply_companion_options(ParsedLaunch& launch, std::span<const std::string> words,
                             const std::filesystem::path& directory) {
  constexpr auto kOfTheFirst = std::to_array<std::string_view>({"device", "set", "mode", "warm", "plugin"});
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string text = *word;
    if (text.starts_with("-D") || text.starts_with("-I"))
      text.replace(0, 2, std::string(text[1] == 'D' ? "--define" : "--include") + (text.size() > 2 ? "=" : ""));
    if (!text.starts_with("--")) throw InputError(fmt::format("'{}' is not an option", text));
    const std::string name = text.substr(2, text.find('=') - 2);
    if (std::ranges::count(kOfTheFirst, name) != 0)
      throw InputError(fmt::format("--{} applies to all the launches, so give it to the first", name));
    if (name == "rewrite" || name == "check") {
      set_option(launch, name, "true");
    } else if (contains(text, "=")) {
      set_option(launch, name, text.substr(text.find('=') + 1), directory);
    } else {
      if (++word == words.end()) throw InputError(fmt::format("--{} needs a value", name));
      set_option(launch, name, *word, directory);
    }
  }
}

}  // namespace

sim::Priority parse_priority(std::string_view text) {
  const std::string name = lower_case(text);
  if (name == "low") return sim::Priority::kLow;
  if (name == "high") return sim::Priority::kHigh;
  if (name != "normal") throw InputError(fmt::format("'{}' is not one of low, normal, high", text));
  return sim::Priority::kNormal;
}

std::vector<int> parse_cu_mask(std::string_view text) {
  const std::string mask = lower_case(trimmed(text));
  if (mask == "all") return {};
  std::set<int> cus;
  if (mask.starts_with("0x")) {
    add_masked_bits(cus, std::string_view(mask).substr(2));
  } else {
    for (const std::string_view range : split(mask, ",")) add_masked_range(cus, range);
  }
  if (cus.empty()) throw InputError(fmt::format("'{}' leaves the launch no CU", text));
  return {cus.begin(), cus.end()};
}

Request parse_companion(std::string_view text, const std::filesystem::path& directory) {
  // A file that named itself would otherwise be read for ever.
  thread_local bool is_within_one = false;
  if (is_within_one) throw InputError("only the first launch may name others to run with");
  is_within_one = true;
  const std::unique_ptr<bool, void (*)(bool*)> leave(&is_within_one, [](bool* is_within) { *is_within = false; });

  std::error_code no_file;
  const std::vector<std::string> words =
      std::filesystem::is_regular_file(directory / text, no_file) ? std::vector{std::string(text)} : split_words(text);
  if (words.empty()) throw InputError("it needs a launch's file");
  ParsedLaunch launch = open_launch(directory / words.front());
  apply_companion_options(launch, std::span(words).subspan(1), directory);
  if (!launch.dumps.empty())
    throw InputError("only the first launch can dump; give it a --buffer, and point this one's argument at @NAME");
  return launch.single();
}

}  // namespace gcnsim::frontend
