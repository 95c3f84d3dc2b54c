// A run as JSON. docs/run.md describes the fields.
#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "cli/views/history.h"
#include "cli/views/listing.h"
#include "cli/views/summary.h"

namespace wavesim::cli {

// `listing` may be null.
void print_run_json(std::ostream& out, const Subject& subject, const Summary& summary,
                    const Listing* listing);

// The same report on one line, with what the HTML page needs besides.
std::string page_json(const Subject& subject, const Summary& summary, const Listing& listing,
                      const History& history);

// With its quotation marks.
std::string json_string(std::string_view text);

}  // namespace wavesim::cli
