#pragma once

#include <optional>
#include <string>

#include "tools/analysis/diagnosis.h"

// Advice on a launch, in whole sentences of plain text. It promises or rules out a gain only if that was measured.
namespace gcnsim::tools {

std::string advice_text(const frontend::RunResult& run, const Diagnosis& diagnosis,
                        const std::optional<CapTrial>& cap_trial);
// The commands that would measure what that advice leaves open. It may be empty.
std::string further_commands(const frontend::RunResult& run, const Diagnosis& diagnosis);

// What caps the registers.
std::string cap_sentence(const RegisterCap& cap, const frontend::RunResult& run);
// What raising the cap gains, or why it cannot be done; without a trial, what would raise it.
std::string raising_sentence(const RegisterCap& cap, const frontend::RunResult& run,
                             const std::optional<CapTrial>& trial);

}  // namespace gcnsim::tools
