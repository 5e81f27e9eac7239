load("//np:plugin.bzl", "np_plugin")

np_plugin(
    name = "gp",
    conformance = ["data { [np.gp] {} }"],
    deps = ["//np/core"],
)

np_plugin(
    name = "waves",
    conformance = [
        "data { [np.sawtooth] {} }",
        "data { [np.square_wave] {} }",
    ],
    deps = ["//np/core:data_set"],
)

cc_library(
    name = "plugins",
    visibility = ["//np:__pkg__"],
    deps = [
        ":gp",
        ":waves",
    ],
)

cc_test(
    name = "data_test",
    size = "small",
    srcs = ["data_test.cc"],
    deps = [
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
