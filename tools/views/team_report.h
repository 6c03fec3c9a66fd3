#pragma once

#include <vector>

#include "frontend/launch/run_result.h"
#include "tools/views/article.h"

namespace gcnsim::tools {

// What launches that ran together gained by it, and what it cost each.
std::vector<Article::Block> team_blocks(const frontend::RunResult& run);

}  // namespace gcnsim::tools
