#pragma once

#include <string>
#include <vector>

#include "tools/results/notes.h"
#include "tools/results/speed_ups.h"
#include "tools/views/article.h"

// What `gcnsim report` shows, which docs/guide/reports.md describes.
namespace gcnsim::tools {

// `figures` are the columns to show beside each point's settings and speed-up.
Article speed_up_article(const Results& results, const SpeedUps& found, const std::vector<std::string>& figures);
// One for each setting that changes, with the others at the baseline.
std::vector<Article::Chart> speed_up_charts(const Results& results, const SpeedUps& found);
Article comparison_article(const Results& first, const Results& second, const Comparison& found);
Article with_notes(Article article, const PointNotes& notes);

std::string speed_up_json(const SpeedUps& found, const PointNotes& notes);
std::string comparison_json(const Comparison& found, const PointNotes& notes);

// RFC 4180. A text that a spreadsheet would take for a formula gets an apostrophe first.
std::string table_csv(const ResultsTable& table);

}  // namespace gcnsim::tools
