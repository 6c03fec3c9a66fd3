#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace gcnsim::test {

// An OpenCL program built for the host's CPU by PoCL. Throws if PoCL is missing or any call fails.
class PoclProgram {
 public:
  PoclProgram(const std::string& source, const std::string& options);
  ~PoclProgram();

  // Runs a kernel whose parameters are all buffers, on the given memory.
  void run(const std::string& kernel, std::size_t global, std::size_t local,
           std::span<const std::span<std::byte>> buffers);

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace gcnsim::test
