# The parts of the local GP.

package(default_visibility = ["//np/models:__pkg__"])

cc_library(
    name = "kriging",
    srcs = [
        "correction.cc",
        "neighbourhood.cc",
        "point_index.cc",
        "prior.cc",
        "solve.cc",
    ],
    hdrs = [
        "correction.h",
        "neighbourhood.h",
        "point_index.h",
        "prior.h",
        "solve.h",
    ],
    deps = [
        "//np/core",
        "//np/models/kernels",
        "//np/models/layers:perceptron",
    ],
)
