#include "tools/cli/exit_status.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <system_error>

#include "isa/error.h"
#include "tools/cli/interruption.h"

namespace gcnsim::tools {
namespace {

// Whether an error is due to the path that the user gave, and not to the host, as a full disk is.
bool is_fault_of_path(std::error_code cause) {
  using enum std::errc;
  constexpr std::array kCauses{filename_too_long, too_many_symbolic_link_levels, permission_denied, not_a_directory};
  return std::ranges::any_of(kCauses, [&](std::errc known) { return cause == known; });
}

std::string_view memory_advice() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return address_space.rlim_cur == RLIM_INFINITY ? ""
                                                 : "; under 'ulimit -v', give every buffer a size, as in float[1024]";
}

}  // namespace

ExitStatus exit_status_of(std::string_view program, const std::function<void()>& work) {
  const auto fail = [&](ExitStatus status, std::string_view message) {
    wait_if_interrupted();
    std::cerr << program << ": " << message << (message.ends_with('\n') ? "" : "\n");
    return status;
  };
  try {
    work();
    if (!std::cout.flush()) throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return kDone;
  } catch (const InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const Fault& fault) {
    return fail(kKernelFault, fault.what());
  } catch (const std::filesystem::filesystem_error& error) {
    if (!is_fault_of_path(error.code())) return fail(kOtherFailure, error.what());
    return fail(kBadInput, "cannot use " + error.path1().string() + ": " + error.code().message());
  } catch (const std::bad_alloc&) {
    return fail(kOtherFailure, "out of memory" + std::string(memory_advice()));
  } catch (const std::exception& error) {
    return fail(kOtherFailure, error.what());
  }
}

}  // namespace gcnsim::tools
