#include "sim/memory/replacement.h"

namespace gcnsim::sim {

std::vector<Alternative> replacements() {
  return {{"lru", "The one that was used longest ago, as on hardware"},
          {"fifo", "The one that came first, however much it is used"},
          {"random", "Any, drawn from a sequence that policy.seed fixes"}};
}

}  // namespace gcnsim::sim
