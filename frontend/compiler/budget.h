#pragma once

#include <optional>

#include "isa/error.h"

namespace gcnsim::frontend {

// The most registers that the compiler may give a wave. Where one is absent, the compiler chooses.
struct Budget {
  std::optional<int> vgprs;
  std::optional<int> sgprs;  // with VCC and the other extras

  bool is_set() const { return vgprs || sgprs; }
  bool operator==(const Budget&) const = default;
};

// The source is sound, but the compiler could not fit it into a budget. A sweep's other points stand.
class BudgetError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace gcnsim::frontend
