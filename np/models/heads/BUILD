load("//np:plugin.bzl", "np_plugin", "np_plugins")

package(default_visibility = ["//np/models:__subpackages__"])

UNDER = "model { [np.conv_cnp] { network { levels: 2 channels: 8 } head { %s } } } deployment { [np.autoregressive] {} }"

cc_library(
    name = "variance",
    hdrs = ["variance.h"],
    deps = ["//np/core"],
)

cc_library(
    name = "independent",
    srcs = [
        "independent.cc",
        "mixed_normals.cc",
        "spiked.cc",
    ],
    hdrs = [
        "independent.h",
        "mixed_normals.h",
        "spiked.h",
    ],
    deps = [":variance"],
)

np_plugin(
    name = "bernoulli",
    conformance = [UNDER % "[np.bernoulli] {}"],
    deps = [":independent"],
)

np_plugin(
    name = "bernoulli_gamma",
    conformance = [UNDER % "[np.bernoulli_gamma] {}"],
    deps = [
        ":independent",
        "//third_party:boost",
    ],
)

np_plugin(
    name = "diagonal",
    conformance = [UNDER % "[np.diagonal] {}"],
    deps = [":variance"],
)

np_plugin(
    name = "gaussian_mixture",
    conformance = [UNDER % "[np.gaussian_mixture] { components: 3 }"],
    deps = [
        ":independent",
        ":variance",
    ],
)

np_plugin(
    name = "kvv",
    conformance = [UNDER % "[np.kvv] { embedding: 3 }"],
    deps = [":variance"],
)

np_plugin(
    name = "low_rank",
    conformance = [UNDER % "[np.low_rank] { rank: 2 waves: 1 }"],
    deps = [":variance"],
)

np_plugin(
    name = "spikes_beta",
    conformance = [UNDER % "[np.spikes_beta] {}"],
    deps = [
        ":independent",
        "//third_party:boost",
    ],
)

np_plugin(
    name = "transformed",
    conformance = [
        UNDER % "[np.transformed] { head { [np.low_rank] { rank: 2 waves: 1 } } }",
        UNDER % "[np.transformed] { lower: -1 upper: 3 head { [np.gaussian_mixture] {} } }",
    ],
    deps = [":independent"],
)

cc_test(
    name = "heads_test",
    size = "small",
    srcs = ["heads_test.cc"],
    deps = [
        "//np/testing",
        "//third_party:gtest_main",
    ],
)

np_plugins()
