#pragma once

#include "tools/results/row.h"
#include "tools/views/json_tree.h"

namespace gcnsim::tools {

// Null for a missing value.
Json value_json(const Value& value);

}  // namespace gcnsim::tools
