#include "isa/host/path.h"

#include <cstdlib>
#include <string_view>

namespace gcnsim::isa {

std::vector<HostPath> runnable_paths() {
  std::vector paths{HostPath::kPortable};
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return paths;
  paths.push_back(HostPath::kAvx2);
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
    paths.push_back(HostPath::kAvx512);
#endif
  return paths;
}

HostPath best_host_path() {
  const char* portable = std::getenv("GCNSIM_PORTABLE");
  return portable != nullptr && std::string_view(portable) == "1" ? HostPath::kPortable : runnable_paths().back();
}

}  // namespace gcnsim::isa
