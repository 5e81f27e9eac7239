load("@conda//:prefix.bzl", "PREFIX")

cc_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    deps = ["//third_party:abseil"],
)

cc_binary(
    name = "eval",
    srcs = ["eval.cc"],
    deps = [
        ":command_line",
        "//np:plugins",
        "//np/core:ranks",
        "//np/eval",
    ],
)

[cc_binary(
    name = tool,
    srcs = [tool + ".cc"],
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
        "//np:plugins",
        "//np/eval",
        "//np/testing:fixtures",
        "//np/train",
        "//third_party:benchmark",
    ],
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
