#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "cli/dispatch.h"

namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  const wavesim::cli::Console console = {
      .out = std::cout,
      .err = std::cerr,
      .colour = is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty(),
      .progress = is_terminal(STDERR_FILENO)};
  return static_cast<int>(wavesim::cli::dispatch({argv + 1, argv + argc}, console));
}
