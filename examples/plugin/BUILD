load("@ardnp//np:plugin.bzl", "np_plugin")

# This also declares the test shrunk_mean_conformance.
np_plugin(
    name = "shrunk_mean",
    conformance = ["model { [np.shrunk_mean] {} } deployment { [np.autoregressive] {} }"],
    deps = ["@ardnp//np/core"],
)

# The eval tool, with ardnp's plugins, configs and shipped models, and this plugin.
cc_binary(
    name = "eval",
    data = ["@ardnp//configs"],
    deps = [
        ":shrunk_mean",
        "@ardnp//tools:eval_main",
    ],
)
