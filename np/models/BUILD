load("//np:plugin.bzl", "np_plugin", "np_plugins")

package(default_visibility = ["//np/fit:__pkg__"])

CONV_GNP = "[np.conv_gnp] { rank: 4 waves: 2 network { points_per_unit: 8 levels: 3 channels: 8 } }"

cc_library(
    name = "noising",
    srcs = ["noising.cc"],
    hdrs = ["noising.h"],
    deps = ["//np/core"],
)

cc_library(
    name = "units",
    srcs = ["units.cc"],
    hdrs = ["units.h"],
    deps = ["//np/core"],
)

cc_library(
    name = "composed",
    srcs = ["composed.cc"],
    hdrs = ["composed.h"],
    deps = ["//np/models/heads:diagonal"],
)

cc_library(
    name = "latent_model",
    srcs = ["latent_model.cc"],
    hdrs = ["latent_model.h"],
    deps = [":composed"],
)

np_plugin(
    name = "ar_dnp",
    srcs = [
        "by_task.cc",
        "by_task.h",
        "denoising_step.cc",
        "denoising_step.h",
    ],
    conformance = [
        "model { [np.ar_dnp] { layers: 3 base { %s } } }" % CONV_GNP,
        "model { [np.ar_dnp] { layers: 2 base { [np.exact_gp] { noise_variance: 0.1 } } } }",
        "model { [np.ar_dnp] { layers: 3 split: true relative_beta: [1, 3] base { %s } } } objective { [np.level_likelihood] {} }" % CONV_GNP,
        "model { [np.ar_dnp] { layers: 3 markov: true predict_clean: true base { [np.cnp] { encoder { [np.readout] { width: 16 encoder { [np.convolution] { points_per_unit: 8 levels: 3 channels: 8 } } } } head { [np.gaussian_mixture] {} } } } } }",
        "model { [np.ar_dnp] { layers: 1 base { %s } } } deployment { [np.denoising] {} }" % CONV_GNP,
    ] + [
        "model { [np.ar_dnp] { layers: 2 base { %s } } } objective { [np.level_likelihood] {} } deployment { [np.denoising] { model_chains: 2 noising_chains: 2 } }" % base
        for base in [
            "[np.cnp] { encoder { [np.deep_set] { width: 16 } } head { [np.gaussian_mixture] {} } }",
            "[np.cnp] { encoder { [np.attention] { width: 16 } } head { [np.kvv] { embedding: 2 } } }",
            "[np.cnp] { encoder { [np.transformer] { width: 16 layers: 1 } } }",
            "[np.conv_lnp] { samples: 2 latent_channels: 2 network { points_per_unit: 8 levels: 2 channels: 8 } }",
            "[np.full_conv_gnp] { network { points_per_unit: 8 levels: 2 channels: 12 domain { lower: -3 upper: 3 } } }",
            "[np.trivial] {}",
        ]
    ],
    deps = [
        ":noising",
        ":units",
    ],
)

np_plugin(
    name = "conv_np",
    conformance = [
        "model { [np.conv_cnp] { network { points_per_unit: 16 levels: 4 channels: 16 } } }",
        "model { [np.conv_gnp] { rank: 8 waves: 2 network { points_per_unit: 8 levels: 3 channels: 12 kernel: 3 } } }",
    ],
    proto_deps = ["//np/models/layers:conv_network_proto"],
    deps = [
        ":composed",
        "//np/models/encoders:convolution",
        "//np/models/heads:low_rank",
    ],
)

np_plugin(
    name = "cnp",
    conformance = ["model { [np.cnp] { encoder { [np.deep_set] { width: 16 } } head { [np.low_rank] { rank: 4 } } } }"],
    deps = [
        ":composed",
        "//np/models/encoders:deep_set",
    ],
)

np_plugin(
    name = "conv_lnp",
    conformance = [
        "model { [np.conv_lnp] { samples: 3 latent_channels: 3 network { points_per_unit: 8 levels: 2 channels: 8 } } } deployment { [np.autoregressive] {} }",
    ],
    proto_deps = ["//np/models/layers:conv_network_proto"],
    deps = [
        ":latent_model",
        "//np/models/layers:conv_network",
    ],
)

np_plugin(
    name = "full_conv_gnp",
    conformance = [
        "model { [np.full_conv_gnp] { network { points_per_unit: 8 levels: 3 channels: 12 domain { lower: -3 upper: 3 } } } } deployment { [np.autoregressive] {} }",
    ],
    proto_deps = ["//np/models/layers:conv_network_proto"],
    deps = [
        "//np/models/heads:variance",
        "//np/models/layers:conv_network",
    ],
)

np_plugin(
    name = "lnp",
    conformance = [
        "model { [np.lnp] { samples: 4 width: 16 encoder { [np.attention] { width: 16 } } latent_encoder { [np.deep_set] { width: 16 } } } } " + use
        for use in [
            "objective { [np.elbo] {} } deployment { [np.autoregressive] {} }",
            "objective { [np.latent_likelihood] {} } deployment { [np.latent_sampling] { samples: 9 } }",
        ]
    ],
    deps = [
        ":latent_model",
        "//np/models/encoders:deep_set",
        "//np/models/layers:perceptron",
    ],
)

np_plugin(
    name = "trivial",
    conformance = ["model { [np.trivial] {} } deployment { [np.autoregressive] {} }"],
    deps = [":composed"],
)

np_plugin(
    name = "local_gp",
    conformance = [
        "model { [np.local_gp] { %s } } deployment { [np.autoregressive] {} }" % options
        for options in [
            "",
            "head { [np.bernoulli_gamma] {} }",
            "neighbours: 6 scales: 2 waves: 1 width: 8 head { [np.gaussian_mixture] {} }",
            "width: 8 head { [np.spikes_beta] {} }",
        ]
    ],
    deps = [
        ":composed",
        "//np/models/kriging",
    ],
)

np_plugin(
    name = "scaled",
    conformance = ["model { [np.scaled] { input { offset: 1 scale: 0.5 } channel { offset: -2 scale: 3 } base { %s } } } deployment { [np.autoregressive] {} }" % CONV_GNP],
    deps = [":units"],
)

np_plugin(
    name = "exact_gp",
    conformance = [
        "model { [np.exact_gp] { noise_variance: 0.05 } }",
        "model { [np.exact_gp] { noise_variance: 0.05 diagonal: true max_level_variance: 0.1 } }",
    ],
    proto_deps = ["//np/core:kernel_proto"],
    deps = [":noising"],
)

cc_test(
    name = "models_test",
    size = "small",
    srcs = [
        "ar_dnp_test.cc",
        "family_test.cc",
        "local_gp_test.cc",
        "models_test.cc",
    ],
    data = glob(["testdata/*"]),
    deps = [
        "//np/testing",
        "//third_party:gtest_main",
    ],
)

np_plugins()
