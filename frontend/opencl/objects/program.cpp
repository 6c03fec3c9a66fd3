#include "frontend/opencl/objects/program.h"

#include <utility>

#include "frontend/opencl/objects/device.h"
#include "frontend/support/strings.h"

namespace gcnsim::frontend::icd {

Program::Program(Context& context, std::optional<std::string> source, std::optional<ProgramBinary> binary)
    : context_(context.shared_from_this()), source_(std::move(source)), binary_(std::move(binary)) {}

Program::~Program() { unload(); }

bool Program::describes_arguments() const {
  return !source_ || !options_ || contains(*options_, "-cl-kernel-arg-info");
}

const ProgramCode& Program::executable() const {
  require(executable_ != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return *executable_;
}

void Program::build_if_executable_binary() {
  if (status_ == CL_BUILD_NONE && binary_ && binary_->type == ProgramType::kExecutable) make({}, build_step());
}

Program::Step Program::build_step() const {
  require(source_ || binary_, CL_INVALID_OPERATION);
  const auto work = [this](const ProgramCompiler& compiler, const std::string& options) {
    return source_ ? compiler.build(*source_, options) : compiler.build(*binary_, options);
  };
  return {work, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE};
}

cl_int Program::make(const std::optional<std::string>& options, const Step& step) {
  require(kernels_ == 0 && status_ != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
  const ProgramCompiler& compiler = Device::get().compiler();
  unload();
  executable_.reset();
  if (source_) binary_.reset();
  options_ = options;
  status_ = CL_BUILD_IN_PROGRESS;

  const auto fail = [&](const std::exception& error, cl_int code) {
    status_ = CL_BUILD_ERROR;
    log_ = error.what();
    return code;
  };
  try {
    BuiltProgram built = ApiLock::get().without_lock([&] { return step.work(compiler, options.value_or("")); });
    binary_ = std::move(built.binary);
    log_ = std::move(built.log);
    executable_ = std::move(built.executable);
    status_ = CL_BUILD_SUCCESS;
    return CL_SUCCESS;
  } catch (const OptionsError& error) {
    return fail(error, step.bad_options);
  } catch (const CompileError& error) {
    return fail(error, step.failure);
  } catch (const std::exception& error) {
    // Prints the error, since the program may never show its log, and the cause is outside it: too small a budget, say.
    report_current_exception();
    return fail(error, step.failure);
  }
}

void Program::unload() {
  if (executable_ != nullptr) Device::get().unload(*executable_);
}

}  // namespace gcnsim::frontend::icd
