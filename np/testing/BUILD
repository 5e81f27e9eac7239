load("//third_party:proto.bzl", "np_proto")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "fixtures",
    srcs = ["fixtures.cc"],
    hdrs = ["fixtures.h"],
    visibility = ["//tools:__pkg__"],
    deps = ["//np/core"],
)

# For tests: the fixtures and every plugin. Being test-only, it opens no way for
# one kind of plugin to depend on another.
cc_library(
    name = "testing",
    testonly = True,
    deps = [
        ":fixtures",
        "//np:plugins",
        "//third_party:gtest",
    ],
)

np_proto(
    name = "conformance_proto",
    src = "conformance.proto",
    deps = ["//np/core:plugins_proto"],
)

cc_library(
    name = "conformance",
    testonly = True,
    srcs = [
        "conformance.cc",
        "expectations.h",
        "model_checks.cc",
        "model_checks.h",
    ],
    hdrs = ["conformance.h"],
    deps = [
        ":conformance_proto",
        ":testing",
    ],
)

cc_library(
    name = "conformance_main",
    testonly = True,
    srcs = ["conformance_main.cc"],
    deps = [":conformance"],
)

np_proto(
    name = "broken_proto",
    testonly = True,
    src = "broken.proto",
    deps = ["//np/core:plugins_proto"],
)

cc_test(
    name = "conformance_test",
    size = "small",
    srcs = ["conformance_test.cc"],
    deps = [
        ":broken_proto",
        ":conformance",
        "//third_party:gtest_main",
    ],
)
