load("@conda//:prefix.bzl", "PREFIX")
load("//:version.bzl", "VERSION", "VERSION_DEFINE")

cc_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    local_defines = [VERSION_DEFINE],
    deps = ["//third_party:abseil"],
)

# Another workspace links its own plugins with this.
cc_library(
    name = "eval_main",
    srcs = ["eval.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":command_line",
        "//np:plugins",
        "//np/core:ranks",
        "//np/eval",
    ],
)

cc_binary(
    name = "eval",
    visibility = ["//:__subpackages__"],
    deps = [":eval_main"],
)

[cc_binary(
    name = tool,
    srcs = [tool + ".cc"],
    visibility = ["//:__subpackages__"],
    deps = [
        ":command_line",
        "//np/fit:" + tool,
    ],
) for tool in [
    "fit",
    "predict",
]]

cc_binary(
    name = "speed",
    srcs = ["speed.cc"],
    deps = [
        ":command_line",
        "//np/fit:one_model",
        "//np/testing:fixtures",
        "//np/train",
        "//third_party:benchmark",
    ],
)

sh_binary(
    name = "package",
    srcs = ["//tools/conda:package.sh"],
    env = {"ARDNP_VERSION": VERSION},
)

[sh_test(
    name = test + "_test",
    size = "medium",
    srcs = [test + "_test.sh"],
    data = [
        "testing.sh",
        ":eval",
        ":fit",
        ":predict",
        "//configs",
        "//examples",
    ],
    env = {"MPIRUN": PREFIX + "/bin/mpirun"},
    tags = tags,
) for test, tags in {
    "cluster": ["cpu:2"],
    "eval": [],
    "faults": [],
    "fit": ["cpu:2"],
    # The address sanitizer cannot start under a cap on memory.
    "limits": ["no_sanitize"],
}.items()]

[sh_test(
    name = config.replace("/", "_") + "_test",
    size = "medium",
    srcs = ["check_test.sh"],
    args = [config + ".pbtxt"] + flags,
    data = [
        ":eval",
        "//configs",
    ],
    tags = ["cpu:2"],
) for config, flags in {
    "family": [],
    "from_scratch": [],
    "gp_ardnp": [],
    "records/gp": ["--only=best_dnp"],
    "records/mixture": [],
    "records/sawtooth": [],
    "records/square": ["--only=best_dnp"],
    "sawtooth_ardnp": [],
    "square_ardnp": [],
    "talk/eq_1d": ["--only=conv_cnp,ar_conv_cnp,exact_gp,diagonal_gp"],
    "talk/mixture_1d": ["--only=conv_cnp,ar_conv_cnp"],
    "talk/sawtooth_1d": ["--only=conv_cnp,ar_conv_cnp"],
}.items()]
