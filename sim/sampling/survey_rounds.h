#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/sampling/group_survey.h"

namespace gcnsim::sim {

// Surveys each group that `next` gives, and calls `found` for each in the same order, perhaps on another thread.
//
// Where it is worth it, host threads trace the groups of one round, while one of them follows the traces of the round
// before. Any group that a thread cannot finish is left to the survey itself. So the outcome, and what is thrown, do
// not depend on how many threads there are.
void survey_in_rounds(const Job& job, SliceNeeds& needs, GroupSurvey& survey,
                      const std::function<std::optional<std::uint64_t>()>& next, const GroupSurvey::Found& found);

}  // namespace gcnsim::sim
