#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <set>
#include <stdexcept>

#include "isa/rewrite/spill_policy.h"
#include "sim/device/roster.h"
#include "sim/policies/catalogue.h"

namespace gcnsim::sim {
namespace {

// Nothing here is ever destroyed, since programs launch kernels from their static destructors.
struct Registry {
  Roster<PolicyKind> policies{1024, "policies"};
  Roster<CounterDeclaration> counters{kMostDeclaredCounters, "declared counters"};
  std::deque<ParameterDeclaration<double>> parameter_texts;
  std::atomic<bool> has_outside_policies = false;
  std::string* first_mistake = nullptr;  // while a plug-in loads
};

Registry& registry() {
  static Registry& the_one = *new Registry;
  return the_one;
}

// Returns `otherwise` after a mistake in a plug-in, which is refused before anything can use that.
template <typename Result, typename Declare>
Result declared(Result otherwise, Declare declare) try {
  return declare();
} catch (const std::logic_error& mistake) {
  std::string* first = registry().first_mistake;
  if (first == nullptr) throw;
  if (first->empty()) *first = mistake.what();
  return otherwise;
}

bool is_made_of(std::string_view name, std::string_view letters) {
  return !name.empty() && name.find_first_not_of(letters) == std::string_view::npos;
}

bool is_lower_case_word(std::string_view name) { return is_made_of(name, "abcdefghijklmnopqrstuvwxyz0123456789_"); }

bool is_taken_by_a_counter(std::string_view key) {
  constexpr auto kOwn = std::to_array<std::string_view>({
#define GCNSIM_COUNTER(field, ...) #field,
#include "sim/device/counters.def"
#undef GCNSIM_COUNTER
  });
  return std::ranges::count(kOwn, key) + std::ranges::count(declared_counters(), key, &CounterDeclaration::key) != 0;
}

// A section may not have the name of a setting, which a device file could then not hold beside it.
bool is_taken_by_a_setting(std::string_view key) {
  constexpr auto kOthers = std::to_array<std::string_view>({
#define GCNSIM_CHOICE(field, key, ...) key,
#include "sim/device/choices.def"
#undef GCNSIM_CHOICE
      "format", "base", "name", "chip", "description", "checked_against", "target"});
  return std::ranges::count(kOthers, key) + std::ranges::count(parameters(), key, &Parameter::key) != 0;
}

std::string file_holding(const void* code) {
  const auto map_of = [](const void* address) {
    Dl_info info{};
    void* map = nullptr;
    dladdr1(address, &info, &map, RTLD_DL_LINKMAP);
    return static_cast<const link_map*>(map);
  };
  const link_map* map = map_of(code);
  if (map == nullptr || map == map_of(kInterfaceMark)) return {};
  return *map->l_name != '\0' ? map->l_name : "/proc/self/exe";
}

}  // namespace

bool register_policy(PolicyKind kind) {
  return declared(false, [&] {
    const std::vector<Alternative> others = alternatives_for(kind.decision);
    if (std::ranges::count(others, kind.name, &Alternative::name) != 0)
      throw std::logic_error(fmt::format("two policies of the kind '{}' are called '{}'", kind.decision, kind.name));
    if (!file_of(kind).empty()) registry().has_outside_policies = true;
    registry().policies.add(std::move(kind));
    return true;
  });
}

DeclaredCounter declare_counter(CounterDeclaration counter) {
  return {declared(std::size_t{0}, [&] {
    if (!is_lower_case_word(counter.key))
      throw std::logic_error(fmt::format("counter '{}' needs a key of lower-case letters, digits and _", counter.key));
    if (is_taken_by_a_counter(counter.key))
      throw std::logic_error(fmt::format("two counters are called '{}'", counter.key));
    return registry().counters.add(std::move(counter));
  })};
}

const Parameter& declare_parameter(const ParameterDeclaration<double>& parameter, bool is_whole) {
  return *declared(parameters().data(), [&] {
    const auto& [key, usual, unit, least, most, meaning] = registry().parameter_texts.emplace_back(parameter);
    const std::size_t dot = key.find('.');
    if (dot == std::string::npos || !is_lower_case_word(key.substr(0, dot)) || !is_lower_case_word(key.substr(dot + 1)))
      throw std::logic_error(fmt::format("parameter '{}' needs a key such as 'section.name', in lower case", key));
    if (is_taken_by_a_setting(key) || is_taken_by_a_setting(key.substr(0, dot)) || key.ends_with(".value"))
      throw std::logic_error(fmt::format("parameter '{}' has a name that is taken", key));
    if (std::clamp(usual, least, std::max(least, most)) != usual || least > most)
      throw std::logic_error(fmt::format("parameter '{}' is {}, which is not from {} to {}", key, usual, least, most));
    return &add_parameter({Parameter::Declared{usual, is_whole}, key, unit, least, most, meaning});
  });
}

std::vector<Alternative> alternatives_for(std::string_view decision) {
  std::vector<Alternative> all;
  for (const PolicyKind& kind : registry().policies.all())
    if (kind.decision == decision) all.push_back({kind.name, kind.meaning});
  std::ranges::sort(all, {}, &Alternative::name);
  return all;
}

const PolicyKind& find_policy(std::string_view decision, std::string_view name) {
  for (const PolicyKind& kind : registry().policies.all())
    if (kind.name == name && kind.decision == decision) return kind;
  throw std::out_of_range(fmt::format("there is no {} '{}'", decision, name));
}

std::span<const CounterDeclaration> declared_counters() { return registry().counters.all(); }

std::string file_of(const PolicyKind& kind) { return file_holding(reinterpret_cast<const void*>(kind.make)); }

std::vector<std::string> files_with_policies() {
  std::set<std::string> files;
  for (const PolicyKind& kind : registry().policies.all()) files.insert(file_of(kind));
  for (const auto& [name, kind] : isa::spill_policies())
    files.insert(file_holding(reinterpret_cast<const void*>(kind.make)));
  files.erase("");
  return {files.begin(), files.end()};
}

bool has_outside_policies() { return registry().has_outside_policies; }

std::string mistake_while(const std::function<void()>& load) {
  std::string mistake;
  registry().first_mistake = &mistake;
  const std::unique_ptr<Registry, void (*)(Registry*)> reset(&registry(),
                                                             [](Registry* r) { r->first_mistake = nullptr; });
  load();
  return mistake;
}

}  // namespace gcnsim::sim
