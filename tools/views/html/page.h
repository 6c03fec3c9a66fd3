#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/analysis/diagnosis.h"
#include "tools/analysis/observed_run.h"
#include "tools/experiment/sweep.h"
#include "tools/views/article.h"

// Results as self-contained web pages, which docs/guide/web-pages.md describes.
namespace gcnsim::tools {

// Shows as much as was observed.
std::string run_html(const ObservedRun& observed, const Experiments& experiments);
// `best` is the fastest point, run again under observation.
std::string sweep_html(const Sweep& sweep, const std::optional<ObservedRun>& best);
std::string article_html(const Article& article);

}  // namespace gcnsim::tools
