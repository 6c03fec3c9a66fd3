#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::frontend {

// A GPU binary within a file.
struct GpuImage {
  std::string processor;
  std::string_view bytes;
};

// Throws InputError unless a file that starts this way may hold GPU binaries, so a large wrong file is not read.
void require_binary_start(std::string_view start);

// The binaries in a code object, a clang offload bundle, or a host program or library that embeds bundles.
// There is at least one. Throws InputError.
std::vector<GpuImage> find_gpu_images(std::string_view file);

}  // namespace gcnsim::frontend
