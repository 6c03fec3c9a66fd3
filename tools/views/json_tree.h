#pragma once

#include <nlohmann/json_fwd.hpp>

#include "frontend/launch/run_result.h"
#include "tools/analysis/profile.h"
#include "tools/results/notes.h"

namespace gcnsim::tools {

using Json = nlohmann::ordered_json;

// The text of an object, with the schema's number first.
std::string document(const Json& fields);

Json notes_tree(std::span<const frontend::Note> notes);
Json notes_tree(const PointNotes& notes);

// What run_json() prints, for views that show the same figures in another form.
Json run_tree(const frontend::RunResult& run, const Profile* profile);

}  // namespace gcnsim::tools
