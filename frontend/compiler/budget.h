#pragma once

#include "frontend/spec/spec.h"
#include "isa/error.h"

namespace gcnsim::frontend {

// The source is sound, but the compiler could not fit it into a budget. A sweep's other points stand.
class BudgetError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace gcnsim::frontend
