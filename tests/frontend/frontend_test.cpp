#include "tests/frontend/frontend_test.h"

#include "frontend/compiler/process.h"

namespace gcnsim::frontend {

ParsedLaunch FrontendTest::spec(const std::string& file, const Words& options) const {
  ParsedLaunch launch = open_launch(folder.path(file));
  for (const std::string& option : options) {
    const std::size_t space = option.find(' ');
    set_option(launch, option.substr(0, space), option.substr(space + 1), folder.path());
  }
  return launch;
}

Build FrontendTest::build(const ParsedLaunch& launch, const Budget& budget) {
  Request request = launch;
  request.compile.budget = budget;
  return launch_build(request, *launch_device(launch).target);
}

Finished FrontendTest::run(const ParsedLaunch& launch, const Budget& budget) {
  Finished finished{std::make_unique<sim::Gpu>(launch_device(launch))};
  finished.launch = std::make_unique<BoundLaunch>(*finished.gpu, launch, build(launch, budget), launch.dumps);
  finished.result = finished.launch->run();
  return finished;
}

std::string FrontendTest::compile(Words command, const std::string& input, const std::string& output) const {
  command.insert(command.end(),
                 {"--rocm-device-lib-path=" GCNSIM_DEVICE_LIBRARIES, folder.path(input), "-o", folder.path(output)});
  const ProcessResult result = run_process(command);
  if (!result.succeeded) throw std::runtime_error(result.messages);
  return folder.path(output);
}

Words FrontendTest::opencl_command(const std::string& compiler, const std::string& target, const Words& more) {
  Words command{compiler,
                "-x",
                "cl",
                "-cl-std=CL1.2",
                "--target=amdgcn-amd-amdhsa",
                "-mcpu=" + target,
                "-O3",
                "-mllvm",
                "-amdgpu-internalize-symbols"};
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

Words FrontendTest::hip_command(const std::string& compiler, const std::string& target, const Words& more) {
  Words command{compiler, "-x", "hip", "--offload-arch=" + target, "-O3", "-std=c++17", "--rocm-path=/usr"};
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

std::string refusal(const std::function<void()>& work) try {
  work();
  return {};
} catch (const InputError& error) {
  return error.what();
}

}  // namespace gcnsim::frontend
