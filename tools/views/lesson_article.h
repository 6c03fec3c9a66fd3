#pragma once

#include <string>
#include <vector>

#include "tools/lesson/findings.h"
#include "tools/views/article.h"

namespace gcnsim::tools {

Article lessons_article(const std::vector<Lesson>& lessons);
Article lesson_article(const Findings& findings);

// As it would be typed into a shell.
std::string command_line(const CommandWords& command);

}  // namespace gcnsim::tools
