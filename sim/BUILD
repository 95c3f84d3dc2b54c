genrule(
    name = "embed_machines",
    srcs = [
        "machines/gcn.jsonc",
        "machines/cdna.jsonc",
        "machines/rdna.jsonc",
    ],
    outs = ["built_in_layers.cc"],
    cmd = """{
      echo '#include "sim/layers.h"'
      echo 'const std::string_view wavesim::sim::kBuiltInLayers = R"layers(['
      separator=
      for file in $(SRCS); do echo "$$separator"; cat "$$file"; separator=,; done
      echo '])layers";'
    } > $@""",
)

cc_library(
    name = "sim",
    srcs = glob(["*.cc"]) + [":embed_machines"],
    hdrs = glob(["*.h"]),
    # Not //hazards: the two engines are worth comparing only while neither knows the other.
    visibility = [
        "//:__pkg__",
        "//api:__subpackages__",
        "//opt:__subpackages__",
        "//report:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//traces/replay:__pkg__",
        "//verify:__pkg__",
    ],
    deps = [
        "//isa",
        "//sim/timing",
        "//tools/deps:json",
    ],
)
