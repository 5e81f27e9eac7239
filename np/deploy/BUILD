load("//np:plugin.bzl", "np_plugin", "np_plugins")
load("//third_party:proto.bzl", "np_proto")

CONV_GNP = "[np.conv_gnp] { rank: 4 waves: 2 network { points_per_unit: 8 levels: 3 channels: 8 } }"

CONV_LNP = "[np.conv_lnp] { samples: 3 latent_channels: 2 network { points_per_unit: 16 levels: 2 channels: 8 } }"

np_plugin(
    name = "autoregressive",
    conformance = [
        "model { %s } deployment { [np.autoregressive] {} }" % CONV_GNP,
        "model { [np.exact_gp] { noise_variance: 0.05 } } deployment { [np.autoregressive] {} }",
        "model { %s } deployment { [np.autoregressive] { order: GIVEN block_size: 3 } }" % CONV_GNP,
        "model { %s } deployment { [np.autoregressive] { order: LEFT_TO_RIGHT subset: 5 block_size: 2 } }" % CONV_GNP,
        "model { %s } deployment { [np.autoregressive] { subset: 4 smooth: true } }" % CONV_GNP,
    ],
    visibility = ["//np/fit:__pkg__"],
    deps = ["//np/core"],
)

np_plugin(
    name = "denoising",
    srcs = [
        "chain_runner.cc",
        "chain_runner.h",
    ],
    conformance = [
        "model { [np.ar_dnp] { layers: 3 base { %s } } } deployment { [np.denoising] { model_chains: 3 noising_chains: 5 } }" % CONV_GNP,
        "model { [np.ar_dnp] { layers: 3 base { %s } } } deployment { [np.denoising] { model_chains: 3 noising_chains: 2 blocks: [3, 1, 100] } }" % CONV_GNP,
        "model { [np.ar_dnp] { layers: 3 auxiliary { points: 5 } base { %s } } } deployment { [np.denoising] { model_chains: 3 noising_chains: 0 } }" % CONV_GNP,
    ],
    deps = ["//np/core"],
)

np_plugin(
    name = "direct",
    conformance = ["model { %s } deployment { [np.direct] {} }" % CONV_GNP],
    deps = ["//np/core"],
)

np_plugin(
    name = "latent_sampling",
    conformance = ["model { %s } deployment { [np.latent_sampling] { samples: 5 importance: true } }" % CONV_LNP],
    deps = ["//np/core"],
)

np_proto(
    name = "linear_gaussian_proto",
    testonly = True,
    src = "linear_gaussian.proto",
    deps = ["//np/core:plugins_proto"],
)

cc_test(
    name = "deploy_test",
    size = "medium",
    srcs = [
        "autoregressive_test.cc",
        "deploy_test.cc",
    ],
    deps = [
        ":linear_gaussian_proto",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)

np_plugins()
