load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("sim"))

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
    deps = [
        "//analysis",
        "//sim/timing",
        "//tools/deps:json",
    ],
)
