load("//np:plugin.bzl", "np_plugin", "np_plugins")

CONV_CNP = "[np.conv_cnp] { network { points_per_unit: 8 levels: 3 channels: 8 } }"

CONV_LNP = "[np.conv_lnp] { samples: 3 latent_channels: 2 network { points_per_unit: 16 levels: 2 channels: 8 } }"

cc_library(
    name = "marginals",
    hdrs = ["marginals.h"],
    deps = ["//np/core"],
)

np_plugin(
    name = "joint_and_marginals",
    conformance = ["model { [np.exact_gp] { noise_variance: 0.1 } } objective { [np.joint_and_marginals] {} }"],
    deps = [":marginals"],
)

np_plugin(
    name = "latent_bounds",
    conformance = [
        "model { %s } objective { [np.%s] { samples: 3 } }" % (CONV_LNP, bound)
        for bound in [
            "elbo",
            "latent_likelihood",
        ]
    ],
    deps = ["//np/core"],
)

np_plugin(
    name = "left_to_right",
    conformance = ["model { %s } objective { [np.left_to_right] {} }" % CONV_CNP],
    deps = ["//np/core"],
)

np_plugin(
    name = "level_likelihood",
    conformance = [
        "model { [np.ar_dnp] { layers: 2 base { %s } } } objective { [np.level_likelihood] {} }" % CONV_CNP,
        "model { [np.ar_dnp] { layers: 2 auxiliary { points: 3 } base { %s } } } objective { [np.level_likelihood] {} }" % CONV_CNP,
        "model { [np.ar_dnp] { layers: 2 base { %s } } } objective { [np.partial_level_likelihood] { probability: 1 } }" % CONV_CNP,
    ],
    deps = [":marginals"],
)

np_plugin(
    name = "maximum_likelihood",
    conformance = ["model { %s } objective { [np.maximum_likelihood] {} }" % CONV_CNP],
    deps = ["//np/core"],
)

np_plugins()
