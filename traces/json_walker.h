// Reads JSON of any length in constant memory, a value at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "traces/source.h"

namespace wavesim::traces {

class JsonWalker {
 public:
  virtual ~JsonWalker() = default;

  // Throws InputError, with the byte at fault, if the text is not JSON or is cut off.
  void walk(Source& source);

 protected:
  // One step on the way from the root to the present value.
  struct Level {
    std::string key;    // In an object.
    int64_t index = 0;  // In an array.
  };

  const std::vector<Level>& levels() const { return levels_; }

  // Null counts as 0, and a fraction is dropped.
  virtual void on_number(int64_t value) = 0;
  virtual void on_text(std::string_view text) = 0;

  // An array or object has ended. levels() lead to it.
  virtual void on_close() = 0;

 private:
  class Events;

  std::vector<Level> levels_;
};

}  // namespace wavesim::traces
