#pragma once

// Code that loops over lanes is compiled once for each width of host vector, and one is chosen at run time.

#include <cstdint>
#include <type_traits>
#include <vector>

namespace gcnsim::isa {

// All give the same bits. kPortable uses what every host of its architecture has: SSE2 or NEON.
enum class HostPath : std::uint8_t { kPortable, kAvx2, kAvx512 };

// Those that this host can run, narrowest first.
std::vector<HostPath> runnable_paths();
// The widest of them, unless the environment sets GCNSIM_PORTABLE=1.
HostPath best_host_path();

// Only x86 can flush denormals as GCN does, with inputs and outputs apart. The portable path does it in software.
constexpr bool flushes_denormals(HostPath path) { return path != HostPath::kPortable; }

#ifdef __x86_64__
inline constexpr bool kHasWidePaths = true;
#define GCNSIM_AVX2 [[gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt,f16c")]]
#define GCNSIM_AVX512 [[gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt,f16c,avx512f,avx512vl,avx512bw,avx512dq,avx512cd")]]
#else
inline constexpr bool kHasWidePaths = false;
#define GCNSIM_AVX2
#define GCNSIM_AVX512
#endif

// `run<kFunction, Arguments...>` is a function, with all that it calls inlined, compiled for a path.
template <HostPath kPath>
struct Compiled {
  template <auto kFunction, typename... Arguments>
  [[gnu::flatten, gnu::noinline]] static void run(Arguments... arguments) {
    kFunction(arguments...);
  }
};

template <>
struct Compiled<HostPath::kAvx2> {
  template <auto kFunction, typename... Arguments>
  [[gnu::flatten, gnu::noinline]] GCNSIM_AVX2 static void run(Arguments... arguments) {
    kFunction(arguments...);
  }
};

template <>
struct Compiled<HostPath::kAvx512> {
  template <auto kFunction, typename... Arguments>
  [[gnu::flatten, gnu::noinline]] GCNSIM_AVX512 static void run(Arguments... arguments) {
    kFunction(arguments...);
  }
};

// A function for each path. A path that has none uses the next narrower one's.
template <typename Function>
struct ByPath {
  Function portable = nullptr;
  Function avx2 = nullptr;
  Function avx512 = nullptr;

  // From `choose(path)`, whose argument is a constant.
  static constexpr ByPath of(auto choose) {
    const auto portably = choose(std::integral_constant<HostPath, HostPath::kPortable>{});
    if constexpr (kHasWidePaths) {
      return {portably, choose(std::integral_constant<HostPath, HostPath::kAvx2>{}),
              choose(std::integral_constant<HostPath, HostPath::kAvx512>{})};
    } else {
      return {portably};
    }
  }

  constexpr Function on(HostPath path) const {
    if (path == HostPath::kAvx512 && avx512 != nullptr) return avx512;
    return path != HostPath::kPortable && avx2 != nullptr ? avx2 : portable;
  }
};

// One function, compiled for each path.
template <auto kFunction, typename... Arguments>
inline constexpr auto kOnEachPath = ByPath<void (*)(Arguments...)>::of(
    [](auto path) { return &Compiled<path()>::template run<kFunction, Arguments...>; });

}  // namespace gcnsim::isa
