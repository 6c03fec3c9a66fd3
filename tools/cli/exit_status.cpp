#include "tools/cli/exit_status.h"

#include <iostream>
#include <system_error>

#include "isa/error.h"
#include "tools/cli/interruption.h"

namespace gcnsim::tools {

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
  } catch (const std::bad_alloc&) {
    return fail(kOtherFailure, "out of memory");
  } catch (const std::exception& error) {
    return fail(kOtherFailure, error.what());
  }
}

}  // namespace gcnsim::tools
