#pragma once

#include <ostream>
#include <string>

#include "report/finding_json.h"

namespace wavesim::report {

// A JSON array kept as text, an element a line: a long one takes far less memory than its tree.
class JsonList {
 public:
  void add(const Json& element) {
    text_ += text_.empty() ? "\n  " : ",\n  ";
    text_ += compact_text(element);
  }

  friend std::ostream& operator<<(std::ostream& out, const JsonList& list) {
    return out << '[' << list.text_ << (list.text_.empty() ? "]" : "\n ]");
  }

 private:
  std::string text_;
};

}  // namespace wavesim::report
