#pragma once

#include "frontend/launch/run_result.h"
#include "frontend/options/parsed_launch.h"
#include "tools/analysis/profile.h"
#include "tools/cli/command.h"
#include "tools/experiment/sweep.h"

// --hdf5 on `run` and `sweep`. Without that option these do nothing; with it they throw InputError.
namespace gcnsim::tools {

Option hdf5_option();
// Before the run: the file must be new, empty, or an earlier result of `run` or `sweep`.
void check_hdf5_file(const Arguments& arguments);

void save_hdf5(const Arguments& arguments, const frontend::ParsedLaunch& spec, const frontend::RunResult& run,
               const Profile* profile);
void save_hdf5(const Arguments& arguments, const frontend::ParsedLaunch& spec, const Sweep& sweep);

}  // namespace gcnsim::tools
