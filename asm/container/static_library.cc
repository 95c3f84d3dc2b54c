#include "asm/container/static_library.h"

#include <ar.h>

#include <cstddef>

#include "asm/object/elf.h"
#include "asm/text/lines.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

constexpr std::string_view kThinMagic = "!<thin>\n";
constexpr std::string_view kBsdLongName = "#1/";

// GNU ends a name with a slash and a new line, Windows with a NUL.
std::string_view first_name(std::string_view names) {
  constexpr size_t kMaxName = 4096;
  names = names.substr(0, kMaxName);
  names = names.substr(0, names.find_first_of(std::string_view("\n\0", 2)));
  return names.substr(0, names.size() - (names.ends_with('/') ? 1 : 0));
}

}  // namespace

bool is_static_library(std::string_view bytes) {
  return bytes.starts_with(ARMAG) || bytes.starts_with(kThinMagic);
}

std::vector<LibraryMember> read_static_library(std::string_view bytes) {
  const bool is_thin = bytes.starts_with(kThinMagic);
  std::vector<LibraryMember> members;
  std::string_view long_names;
  for (size_t at = SARMAG; at < bytes.size(); at += at % 2) {
    const std::string_view header = slice(bytes, at, sizeof(ar_hdr), "an archive's header");
    at += header.size();
    std::string_view name = trim(header.substr(0, sizeof(ar_hdr::ar_name)));
    const bool is_table =
        name == "/" || name == "//" || name == "/SYM64/" || name.starts_with("/<");
    if (name.starts_with('/') && !is_table) {
      const uint64_t offset = parse_number(name.substr(1), 10).value_or(bytes.size());
      name = slice(long_names, offset, long_names.size() - offset, "a member's name");
    }
    if (is_thin && !is_table) {
      members.push_back({first_name(name)});
      continue;
    }

    const std::string_view size = header.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size));
    std::string_view data = slice(bytes, at, parse_number(trim(size), 10).value_or(bytes.size()),
                                  "an archive's member");
    at += data.size();
    if (name == "//") long_names = data;
    if (name.starts_with(kBsdLongName)) {
      const auto length = parse_number(name.substr(kBsdLongName.size()), 10);
      name = slice(data, 0, length.value_or(bytes.size()), "a member's name");
      data.remove_prefix(name.size());
    }
    if (!is_table && !name.starts_with("__.SYMDEF")) members.push_back({first_name(name), data});
  }
  return members;
}

}  // namespace wavesim::assembly
