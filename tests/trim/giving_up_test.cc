// The trimmer reaches a result wherever it can, and says so where it does not.
#include <gtest/gtest.h>

#include "asm/program_builder.h"
#include "hazards/inserter.h"
#include "hazards/needless.h"
#include "hazards/table.h"
#include "tests/cli/invoke.h"
#include "verify/random_program.h"

namespace wavesim::test {
namespace {

TEST(GivingUp, IsNotedForAKernelThatWasNotReadWhole) {
  const std::string path = scratch_file("gap.s", "s_nop 3\nv_frobnicate v2\ns_endpgm\n");
  for (const char* format : {"text", "json"}) {
    const Outcome outcome =
        invoke({"check", "--needless", path, "--target", "gfx900", "--format", format});
    EXPECT_NE(outcome.out.find("needless-unchecked"), std::string::npos) << outcome.out;
    EXPECT_EQ(outcome.out.find("needless-nop"), std::string::npos) << outcome.out;
  }
}

TEST(GivingUp, NamesItsPlaceInTheTrimmedProgram) {
  Program program =
      assembly::assemble("s_nop 3\ns_endpgm\ns_nop 4\ns_endpgm\n", isa::parse_target("gfx900"));
  program.routines = {{.end = 2, .wave_size = 64}, {.first = 2, .end = 4, .wave_size = 64}};
  program.places[2].pinned = program.places[3].pinned = true;
  EditList edit_list(program);
  const std::vector<Finding> notes =
      hazards::trim(edit_list, hazards::Rulebook(hazards::load_table("default"), program.target));
  ASSERT_EQ(edit_list.program().size(), 3U);
  ASSERT_EQ(notes.size(), 1U);
  EXPECT_EQ(edit_list.program().places[notes[0].consumer].text, "s_nop 4");
}

TEST(GivingUp, DoesNotHappenOnRandomPrograms) {
  for (const char* chip : {"gfx600", "gfx906", "gfx942", "gfx1010", "gfx1100", "gfx1200"}) {
    const isa::Target target = isa::parse_target(chip);
    const hazards::Rulebook rulebook(hazards::load_table("default"), target);
    const verify::ProgramGenerator generator(target);
    for (int seed = 0; seed < 60; ++seed) {
      const Program program = assembly::assemble(generator.generate(seed, 80), target,
                                                 verify::ProgramGenerator::entry_of(seed));
      // A function may call through a pointer that cannot be followed.
      if (program.routines[0].entry == Entry::function && !program.gaps.empty()) continue;
      EditList edit_list(program);
      hazards::pad(edit_list, rulebook);
      for (const Finding& note : hazards::trim(edit_list, rulebook)) {
        ADD_FAILURE() << chip << " seed " << seed << ": " << note.message << ": "
                      << edit_list.program().places[note.consumer].text;
      }
    }
  }
}

}  // namespace
}  // namespace wavesim::test
