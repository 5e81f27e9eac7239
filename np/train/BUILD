load("//third_party:proto.bzl", "np_proto")

package(default_visibility = [
    "//np/eval:__pkg__",
    "//np/fit:__pkg__",
    "//np/testing:__pkg__",
    "//tools:__pkg__",
])

np_proto(
    name = "recipe_proto",
    src = "recipe.proto",
    deps = [
        "//np/core:options_proto",
        "//np/core:plugins_proto",
    ],
)

cc_library(
    name = "progress",
    srcs = ["progress.cc"],
    hdrs = ["progress.h"],
    deps = [
        "//third_party:abseil",
        "//third_party:indicators",
    ],
)

cc_library(
    name = "train",
    srcs = [
        "adam.cc",
        "checkpoint.cc",
        "eigenbasis.cc",
        "train.cc",
        "trainer.cc",
        "training_run.cc",
    ],
    hdrs = [
        "adam.h",
        "checkpoint.h",
        "eigenbasis.h",
        "train.h",
        "trainer.h",
        "training_run.h",
    ],
    deps = [
        ":progress",
        ":recipe_proto",
        "//np/core",
        "//np/core:ranks",
        "//np/core:text_proto",
    ],
)

cc_test(
    name = "train_test",
    size = "medium",
    srcs = [
        "resume_test.cc",
        "train_test.cc",
    ],
    deps = [
        ":train",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
