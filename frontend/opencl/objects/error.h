#pragma once

// The loader's table has slots for later versions too, and they need their types.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <stdexcept>
#include <string>

namespace gcnsim::frontend::icd {

// Fails an API call with an error code. An optional message, for when the code says too little, goes to standard error.
class Error : public std::runtime_error {
 public:
  explicit Error(cl_int code, const std::string& message = {}) : std::runtime_error(message), code_(code) {}
  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

inline void require(bool condition, cl_int code) {
  if (!condition) throw Error(code);
}

// Inside a catch block: prints the exception's message, if it has one, and gives the code that stands for it.
cl_int report_current_exception() noexcept;

}  // namespace gcnsim::frontend::icd
