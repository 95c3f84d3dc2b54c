#pragma once

#include <string>

#include "cli/views/run_json.h"

namespace wavesim::cli {

// One HTML page that needs no other file: the summary, a timeline of the waves, and the listing.
std::string html_page(const Subject& subject, const Summary& summary, const Listing& listing,
                      const History& history);

}  // namespace wavesim::cli
