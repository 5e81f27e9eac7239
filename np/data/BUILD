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
