#include "tools/study/shard.h"

#include <fmt/core.h>

#include "frontend/support/limits.h"
#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::tools {

Shard parse_shard(std::string_view text) {
  const std::vector<std::string_view> parts = frontend::split(text, "/");
  const Shard shard{frontend::parse_number<int>(parts.front()).value_or(0),
                    frontend::parse_number<int>(parts.back()).value_or(0)};
  if (parts.size() != 2 || shard.number < 1 || shard.number > shard.count || shard.count > frontend::kMaxShards)
    throw InputError(fmt::format("--shard takes I/N, where I counts from 1 to N and N is at most {}, not '{}'",
                                 frontend::kMaxShards, text));
  return shard;
}

}  // namespace gcnsim::tools
