load("//third_party:proto.bzl", "np_proto")

package(default_visibility = ["//visibility:public"])

np_proto(
    name = "conv_network_proto",
    src = "conv_network.proto",
    deps = ["//np/core:options_proto"],
)

cc_library(
    name = "architecture",
    srcs = [
        "architecture.cc",
        "lattice.cc",
    ],
    hdrs = [
        "architecture.h",
        "lattice.h",
    ],
    deps = [
        ":conv_network_proto",
        "//np/core:data_set",
    ],
)

# The tuned path, on plain arrays. It takes only threads from libtorch.
cc_library(
    name = "pass",
    srcs = [
        "arena.cc",
        "decoder.cc",
        "encoder.cc",
        "packed_network.cc",
        "pass.cc",
        "row_product.cc",
        "task_state.cc",
    ],
    hdrs = [
        "arena.h",
        "cell_map.h",
        "decoder.h",
        "encoder.h",
        "packed_network.h",
        "pass.h",
        "row_product.h",
        "task_state.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":architecture",
        "//np/models/kernels",
        "//third_party:glog",
        "//third_party:torch",
    ],
)

cc_library(
    name = "conv_network",
    srcs = [
        "conv_network.cc",
        "grid_function.cc",
        "network_function.cc",
        "network_weights.cc",
        "plain_network.cc",
        "windows.cc",
        "workspace.cc",
    ],
    hdrs = [
        "conv_network.h",
        "grid_function.h",
        "network_function.h",
        "network_weights.h",
        "plain_network.h",
        "windows.h",
        "workspace.h",
    ],
    deps = [
        ":pass",
        ":version_cache",
    ],
)

cc_library(
    name = "version_cache",
    hdrs = ["version_cache.h"],
    deps = ["//np/core"],
)

cc_library(
    name = "perceptron",
    srcs = ["perceptron.cc"],
    hdrs = ["perceptron.h"],
    deps = [
        ":pass",
        ":version_cache",
    ],
)

cc_test(
    name = "conv_network_test",
    size = "medium",
    srcs = [
        "conv_network_test.cc",
        "perceptron_test.cc",
    ],
    deps = [
        ":conv_network",
        ":perceptron",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)

cc_test(
    name = "allocation_test",
    size = "small",
    srcs = ["allocation_test.cc"],
    # It replaces malloc, as the address sanitizer does.
    tags = ["no_sanitize"],
    deps = [
        ":conv_network",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
