#include "frontend/opencl/objects/error.h"

#include <cstdio>
#include <new>

namespace gcnsim::frontend::icd {

cl_int report_current_exception() noexcept {
  const auto report = [](const std::exception& error, cl_int code) {
    if (*error.what() != '\0') std::fprintf(stderr, "gcnsim: %s\n", error.what());
    return code;
  };
  try {
    throw;
  } catch (const Error& error) {
    return report(error, error.code());
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    return report(error, CL_OUT_OF_RESOURCES);
  }
}

}  // namespace gcnsim::frontend::icd
