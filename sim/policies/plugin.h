#pragma once

// Every interface that a plug-in can implement. docs/guide/plugins.md describes them.
#include "isa/rewrite/spill_policy.h"
#include "sim/policies/allocation.h"
#include "sim/policies/cache.h"
#include "sim/policies/dispatch.h"
#include "sim/policies/dram.h"
#include "sim/policies/events.h"
#include "sim/policies/fetch.h"
#include "sim/policies/policy.h"
#include "sim/policies/register_file.h"
