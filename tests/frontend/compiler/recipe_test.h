#pragma once

#include "frontend/opencl/program/program_compiler.h"
#include "tests/frontend/frontend_test.h"

namespace gcnsim::frontend {

class Recipe : public FrontendTest {
 protected:
  // Runs kernel k of an OpenCL source as `gcnsim run` builds it, and expects an OpenCL program to get the same code.
  Finished run_both_ways(const std::string& source, Words options, const std::string& build_options = "") const {
    folder.write("k.cl", source);
    options.push_back("build-options " + build_options);
    const ParsedLaunch launch = spec("k.cl", options);
    Finished finished = run(launch);
    const BuiltProgram program =
        ProgramCompiler(*finished.result.device.target, {}, launch.compile.compiler).build(source, build_options);
    EXPECT_EQ(program.executable->build_for("k").identity(), finished.result.build.identity()) << build_options;
    return finished;
  }
};

}  // namespace gcnsim::frontend
