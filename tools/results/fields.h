#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tools/results/documents.h"

namespace gcnsim::tools {

// What a field's reader returns to have its key left out.
inline Json left_out() { return Json::value_t::discarded; }

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// The fields of one kind of result, each declared once. JSON, the columns of a results file with their units, and the
// reference page all follow from these.
template <typename Subject>
class Fields {
 public:
  using Read = std::function<Json(const Subject&)>;

  explicit Fields(void (*declare)(Fields& fields)) { declare(*this); }

  void add(std::string_view key, std::string_view unit, std::string_view meaning, Read read) {
    declarations_.push_back({std::string(key), unit, meaning});
    readers_.emplace_back(key, std::move(read));
  }

  // Declares a nested object. Its fields must outlive this. It is null where `pick` gives a null pointer.
  template <typename Part, typename Pick>
  void nest(std::string_view key, std::string_view meaning, const Fields<Part>& fields, Pick pick) {
    add(key, "", meaning, [&fields, pick](const Subject& subject) {
      const Part* part = pick(subject);
      return part != nullptr ? fields.of(*part) : Json();
    });
    for (const FieldDeclaration& inner : fields.declarations())
      declarations_.push_back({std::string(key) + '.' + inner.key, inner.unit, inner.meaning});
  }

  // Includes another set of fields at this level, without nesting.
  template <typename Part, typename Pick>
  void splice(const Fields<Part>& fields, Pick pick) {
    declarations_.insert(declarations_.end(), fields.declarations().begin(), fields.declarations().end());
    readers_.emplace_back("",
                          [&fields, pick](const Subject& subject) { return fields.of(std::invoke(pick, subject)); });
  }

  Json of(const Subject& subject) const {
    Json object = Json::object();
    for (const auto& [key, read] : readers_) {
      Json value = read(subject);
      if (key.empty())
        object.update(value);
      else if (!value.is_discarded())
        object[key] = std::move(value);
    }
    return object;
  }

  const std::vector<FieldDeclaration>& declarations() const { return declarations_; }

 private:
  std::vector<FieldDeclaration> declarations_;
  std::vector<std::pair<std::string, Read>> readers_;
};

// What a group asks for, and what the device gives it.
struct Allocation {
  const sim::Demand& demand;
  sim::Footprint footprint;
};

// A launch's result, with what is worked out from it. The last two are absent in functional mode.
struct RunFacts {
  RunFacts(const frontend::RunResult& result, const Experiments& experiments = {});

  const frontend::RunResult& run;
  std::optional<Utilisation> use;
  std::optional<DiagnosisText> diagnosis;
};

const Fields<frontend::Kernel>& code_fields();
const Fields<Allocation>& allocation_fields();
const Fields<sim::Occupancy>& occupancy_fields();
const Fields<sim::Statistics>& work_fields();
const Fields<RunFacts>& run_fields();
const Fields<SweepPoint>& setting_fields();
const Fields<ListedInstruction>& instruction_fields();
const Fields<Costs>& cost_fields();

}  // namespace gcnsim::tools
