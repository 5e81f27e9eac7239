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
        "//np/eval",
    ],
)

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

sh_test(
    name = "eval_test",
    size = "small",
    srcs = ["eval_test.sh"],
    data = [
        ":eval",
        "//configs",
    ],
)
