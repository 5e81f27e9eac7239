load("//third_party:proto.bzl", "np_proto")

package(default_visibility = [
    "//np/fit:__pkg__",
    "//tools:__pkg__",
])

np_proto(
    name = "config_proto",
    src = "config.proto",
    deps = ["//np/train:recipe_proto"],
)

cc_library(
    name = "config",
    srcs = [
        "config_file.cc",
        "plugin_list.cc",
    ],
    hdrs = [
        "config_file.h",
        "plugin_list.h",
    ],
    deps = [
        ":config_proto",
        "//np/core:file",
        "//np/core:registry",
    ],
)

cc_library(
    name = "eval",
    srcs = [
        "evaluate.cc",
        "model_store.cc",
        "pipeline.cc",
        "score.cc",
        "test_set.cc",
    ],
    hdrs = [
        "evaluate.h",
        "model_store.h",
        "pipeline.h",
        "score.h",
        "test_set.h",
    ],
    deps = [
        ":config",
        "//np/core",
        "//np/eval/report",
        "//np/io:task_file",
        "//np/train",
        "//np/train:progress",
    ],
)

cc_test(
    name = "eval_test",
    size = "medium",
    srcs = [
        "config_test.cc",
        "eval_test.cc",
    ],
    data = ["//configs"],
    deps = [
        ":eval",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
