#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "frontend/opencl/objects/error.h"
#include "frontend/support/binary.h"

namespace gcnsim::frontend::icd {

// The answer to a clGet*Info call.
class Info {
 public:
  // The caller must name the type, since the specification fixes it and the program reads the bytes unchecked.
  template <typename T>
  static Info of(const std::type_identity_t<T>& value) {
    return Info(bytes_of(value));
  }
  template <typename T>
  static Info list(const std::vector<T>& values) {
    return Info({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }
  static Info text(std::string_view text) { return Info(std::string(text) + '\0'); }

  void deliver(std::size_t room, void* destination, std::size_t* size) const {
    if (destination != nullptr) {
      require(room >= bytes_.size(), CL_INVALID_VALUE);
      std::memcpy(destination, bytes_.data(), bytes_.size());
    }
    if (size != nullptr) *size = bytes_.size();
  }

 private:
  explicit Info(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

}  // namespace gcnsim::frontend::icd
