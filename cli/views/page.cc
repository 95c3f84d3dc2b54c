#include "cli/views/page.h"

#include <string_view>

#include "cli/html.h"
#include "isa/text.h"

namespace wavesim::cli {
namespace {

constexpr std::string_view kMarkup =
#include "cli/views/page_markup.inc"
    ;

constexpr std::string_view kScript =
#include "cli/views/page_script.inc"
    ;

}  // namespace

std::string html_page(const Subject& subject, const Summary& summary, const Listing& listing,
                      const History& history) {
  return isa::cat(kMarkup, R"(<script id="data" type="application/json">)",
                  escape_script_json(page_json(subject, summary, listing, history)),
                  "</script>\n<script>", kScript, "</script>\n</html>\n");
}

}  // namespace wavesim::cli
