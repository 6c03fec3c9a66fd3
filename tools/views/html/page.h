#pragma once

#include <string>

#include "tools/views/article.h"

// Results as self-contained web pages, which docs/reports.md describes.
namespace gcnsim::tools {

std::string article_html(const Article& article);

}  // namespace gcnsim::tools
