#pragma once

#include "frontend/spec/spec.h"
#include "isa/error.h"

namespace gcnsim::frontend {

// The source is valid, but the compiler could not fit it into a register budget. A sweep goes on to its other points.
class BudgetError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace gcnsim::frontend
