load("//np:plugin.bzl", "np_plugin")

np_plugin(
    name = "sawtooth",
    conformance = ["data { [np.sawtooth] {} }"],
    deps = ["//np/core:data_set"],
)

cc_library(
    name = "plugins",
    visibility = ["//np:__pkg__"],
    deps = [":sawtooth"],
)

cc_test(
    name = "sawtooth_test",
    size = "small",
    srcs = ["sawtooth_test.cc"],
    deps = [
        ":sawtooth",
        "//third_party:gtest_main",
    ],
)
