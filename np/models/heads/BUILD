load("//np:plugin.bzl", "np_plugin")

package(default_visibility = ["//np/models:__pkg__"])

cc_library(
    name = "variance",
    hdrs = ["variance.h"],
    deps = ["//np/core"],
)

np_plugin(
    name = "diagonal",
    conformance = ["model { [np.conv_cnp] { network { levels: 2 channels: 8 } head { [np.diagonal] {} } } }"],
    deps = [":variance"],
)

np_plugin(
    name = "low_rank",
    conformance = ["model { [np.conv_cnp] { network { levels: 2 channels: 8 } head { [np.low_rank] { rank: 2 waves: 1 } } } }"],
    deps = [":variance"],
)

cc_library(
    name = "plugins",
    visibility = ["//np:__pkg__"],
    deps = [
        ":diagonal",
        ":low_rank",
    ],
)
