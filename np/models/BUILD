load("//np:plugin.bzl", "np_plugin")

CONV_GNP = "[np.conv_gnp] { rank: 4 waves: 2 network { points_per_unit: 8 levels: 3 channels: 8 } }"

cc_library(
    name = "noising",
    srcs = ["noising.cc"],
    hdrs = ["noising.h"],
    deps = ["//np/core"],
)

np_plugin(
    name = "ar_dnp",
    srcs = [
        "by_task.cc",
        "by_task.h",
    ],
    conformance = [
        "model { [np.ar_dnp] { layers: 3 base { %s } } }" % CONV_GNP,
        "model { [np.ar_dnp] { layers: 2 base { [np.exact_gp] { noise_variance: 0.1 } } } }",
        "model { [np.ar_dnp] { layers: 3 split: true relative_beta: [1, 3] base { %s } } } objective { [np.level_likelihood] {} }" % CONV_GNP,
        "model { [np.ar_dnp] { layers: 1 base { %s } } } deployment { [np.denoising] {} }" % CONV_GNP,
    ],
    deps = [":noising"],
)

np_plugin(
    name = "conv_np",
    conformance = [
        "model { [np.conv_cnp] { network { points_per_unit: 16 levels: 4 channels: 16 } } }",
        "model { [np.conv_gnp] { rank: 8 waves: 2 network { points_per_unit: 8 levels: 3 channels: 12 kernel: 3 } } }",
    ],
    proto_deps = ["//np/models/layers:conv_network_proto"],
    deps = [
        "//np/models/heads:diagonal",
        "//np/models/heads:low_rank",
        "//np/models/layers:conv_network",
    ],
)

np_plugin(
    name = "exact_gp",
    conformance = [
        "model { [np.exact_gp] { noise_variance: 0.05 } }",
        "model { [np.exact_gp] { noise_variance: 0.05 diagonal: true max_level_variance: 0.1 } }",
    ],
    deps = [":noising"],
)

cc_library(
    name = "plugins",
    visibility = ["//np:__pkg__"],
    deps = [
        ":ar_dnp",
        ":conv_np",
        ":exact_gp",
    ],
)

cc_test(
    name = "models_test",
    size = "small",
    srcs = [
        "ar_dnp_test.cc",
        "models_test.cc",
    ],
    data = glob(["testdata/*"]),
    deps = [
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
