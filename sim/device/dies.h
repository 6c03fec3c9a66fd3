#pragma once

#include <algorithm>

#include "sim/arithmetic.h"
#include "sim/device/device.h"

namespace gcnsim::sim {

// A device that was cut down to fewer CUs than dies has a die for each CU.
inline int dies_in_use(const Device& device) { return std::min(device.dies, device.cus); }

// The CUs in one shader engine, which are numbered consecutively.
inline int cus_per_engine(const Device& device) { return divide_up(device.cus, device.shader_engines); }

// A die's CUs are numbered consecutively.
inline int die_of(const Device& device, int cu) { return cu * dies_in_use(device) / device.cus; }
inline int first_cu_of(const Device& device, int die) { return divide_up(die * device.cus, dies_in_use(device)); }

}  // namespace gcnsim::sim
