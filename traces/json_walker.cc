#include "traces/json_walker.h"

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>

#include "traces/scanner.h"

namespace wavesim::traces {

class JsonWalker::Events {
 public:
  Events(JsonWalker& walker, const Source& source) : walker_(walker), source_(source) {}

  bool null() { return number(0); }
  bool boolean(bool value) { return number(value ? 1 : 0); }
  bool number_integer(int64_t value) { return number(value); }
  bool number_unsigned(uint64_t value) { return number(std::min(value, kLatestTime)); }
  bool number_float(double value, const std::string& /*text*/) {
    return number(static_cast<int64_t>(std::clamp<double>(value, -1, kLatestTime)));
  }
  bool string(const std::string& text) {
    walker_.on_text(text);
    return advance();
  }
  bool binary(const nlohmann::json::binary_t& /*bytes*/) { return advance(); }
  bool key(const std::string& text) {
    walker_.levels_.back().key = text;
    return true;
  }
  bool start_object(size_t /*size*/) { return open(); }
  bool start_array(size_t /*size*/) { return open(); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool parse_error(size_t byte, const std::string& /*token*/, const std::exception& error) {
    const bool ended =
        std::string_view(error.what()).find("end of input") != std::string_view::npos ||
        std::string_view(error.what()).find("closing quote") != std::string_view::npos;
    if (ended && byte <= 1) source_.fail("the file is empty");
    source_.fail(
        cat(ended ? "the JSON is cut off" : "this is not valid JSON", " at byte ", byte - 1));
  }

 private:
  static constexpr size_t kDeepest = 64;

  bool number(int64_t value) {
    walker_.on_number(std::max<int64_t>(value, -1));
    return advance();
  }
  bool open() {
    if (walker_.levels_.size() == kDeepest)
      source_.fail("the JSON is nested too deeply for a trace");
    walker_.levels_.emplace_back();
    return true;
  }
  bool close() {
    walker_.levels_.pop_back();
    walker_.on_close();
    return advance();
  }
  bool advance() {
    if (!walker_.levels_.empty()) ++walker_.levels_.back().index;
    return true;
  }

  JsonWalker& walker_;
  const Source& source_;
};

void JsonWalker::walk(Source& source) {
  std::istream stream(&source);
  Events events(*this, source);
  nlohmann::json::sax_parse(stream, &events);
}

}  // namespace wavesim::traces
