load("//third_party:proto.bzl", "np_proto")

package(default_visibility = [
    "//np/fit:__pkg__",
    "//np/fuzz:__pkg__",
    "//python:__pkg__",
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
        "check.cc",
        "config_file.cc",
        "plugin_list.cc",
        "sweep.cc",
    ],
    hdrs = [
        "check.h",
        "config_file.h",
        "plugin_list.h",
        "sweep.h",
    ],
    deps = [
        ":config_proto",
        "//np/core:file",
        "//np/core:registry",
        "//np/core:text_proto",
        "//np/eval/report:summary",
        "//np/eval/report:table",
    ],
)

cc_library(
    name = "eval",
    srcs = [
        "evaluate.cc",
        "model_store.cc",
        "pass_counter.cc",
        "pictures.cc",
        "pipeline.cc",
        "prepare.cc",
        "score.cc",
        "score_store.cc",
        "study.cc",
        "test_set.cc",
        "training_runs.cc",
    ],
    hdrs = [
        "eval_options.h",
        "evaluate.h",
        "model_store.h",
        "pass_counter.h",
        "pictures.h",
        "pipeline.h",
        "prepare.h",
        "score.h",
        "score_store.h",
        "study.h",
        "test_set.h",
        "training_runs.h",
    ],
    deps = [
        ":config",
        "//np/core",
        "//np/core:file_lock",
        "//np/core:ranks",
        "//np/core:text_proto",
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
        "check_test.cc",
        "config_test.cc",
        "eval_test.cc",
        "study_test.cc",
    ],
    data = ["//configs"],
    deps = [
        ":eval",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "records_test",
    size = "large",
    srcs = ["records_test.cc"],
    data = ["//configs"],
    tags = ["cpu:2"],
    deps = [
        ":eval",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
