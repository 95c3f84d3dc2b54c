// The cases in rewrites.txt.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "asm/program_builder.h"
#include "support/text.h"
#include "tests/opt/harness.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

struct Case {
  std::string heading;
  std::string rule;
  isa::Target target;
  opt::Options options;
  std::string reason;
  bool is_opaque = false;
  std::string before;
  std::string after;

  bool fires() const { return before != after; }
};

opt::Options options_of(std::string_view flags) {
  const auto has = [flags](std::string_view flag) { return flags.find(flag) != std::string::npos; };
  opt::Options options{.contract = has("--contract"),
                       .no_signed_zeros = has("--no-signed-zeros"),
                       .plain_buffers = has("--plain-buffers")};
  if (has("--float-mode")) options.other_mode = has("hip") ? opt::kHipMode : opt::kGraphicsMode;
  return options;
}

// One case for each target of a heading.
std::vector<Case> cases_of(std::string_view heading) {
  std::vector<std::string> fields(1);
  for (const char c : heading.substr(2))
    c == '|' ? (void)fields.emplace_back() : fields.back().push_back(c);
  fields.resize(5);
  for (std::string& field : fields) field = trim(field);
  std::vector<Case> cases;
  for (const std::string_view target : split(fields[1], ' ')) {
    cases.push_back({cat(heading, " on ", target), fields[0], isa::parse_target(target),
                     options_of(fields[2]), fields[3], fields[4] == "opaque"});
  }
  return cases;
}

std::vector<Case> read_cases() {
  const std::string text = read_file("tests/opt/rewrites.txt");
  std::vector<Case> cases;
  size_t first = 0;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("==")) {
      first = cases.size();
      for (Case& added : cases_of(line)) cases.push_back(std::move(added));
    } else if (line[0] != '#') {
      const std::string code = cat(line.substr(line[1] == ' ' ? 2 : 0), '\n');
      for (size_t i = first; i < cases.size(); ++i) {
        if (line[0] != '+') cases[i].before += code;
        if (line[0] != '-') cases[i].after += code;
      }
    }
  }
  return cases;
}

const std::vector<Case> kCases = read_cases();

void expect_reported(const Case& wanted, const opt::Report& report) {
  std::string reasons;
  for (const opt::NearMiss& miss : report.near_misses) reasons += miss.reason + "\n";
  EXPECT_NE(reasons.find(wanted.reason), std::string::npos) << reasons;
  const bool is_made = std::ranges::count(report.rewrites, wanted.rule, &opt::Rewrite::rule) > 0;
  EXPECT_EQ(is_made, wanted.fires()) << reasons;
}

TEST(Rewrites, GiveTheExpectedTextAndTheSameResults) {
  for (const Case& wanted : kCases) {
    SCOPED_TRACE(wanted.heading + "\n" + wanted.before);
    const Program before = assembly::assemble(wanted.before, wanted.target);
    const Optimized after = optimized(before, wanted.options);
    const Program expected = assembly::assemble(wanted.after, wanted.target);
    EXPECT_EQ(text_of(after.program), text_of(expected));
    expect_reported(wanted, after.report);
    for (uint32_t seed = 0; seed < 4 && !wanted.is_opaque; ++seed) {
      EXPECT_EQ(difference(before, after.program, wanted.options, seed * 21), "");
    }
  }
}

TEST(Rewrites, EachHasACaseThatFiresAndANearMiss) {
  std::map<std::string, std::set<bool>> outcomes;
  for (const Case& known : kCases) outcomes[known.rule].insert(known.fires());
  ASSERT_GE(outcomes.size(), 30U);
  for (const auto& [rule, seen] : outcomes) {
    EXPECT_EQ(seen.size(), 2U) << rule;
  }
}

TEST(Rewrites, Assemble) {
  std::map<std::string, std::string> by_target;
  for (const Case& known : kCases) {
    if (known.fires()) by_target[known.target.name()] += known.after;
  }
  for (const auto& [target, text] : by_target) {
    const std::optional<std::string> errors = assembler_errors(text, isa::parse_target(target));
    if (!errors) GTEST_SKIP() << "llvm-mc-22 is not installed";
    EXPECT_EQ(*errors, "") << target;
  }
}

}  // namespace
}  // namespace wavesim::test
