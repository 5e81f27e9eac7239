load("//np:plugin.bzl", "np_plugin", "np_plugins")

package(default_visibility = ["//np/models:__subpackages__"])

UNDER = "model { [np.cnp] { encoder { %s } } } deployment { [np.autoregressive] {} }"

cc_library(
    name = "sets",
    srcs = [
        "memory.cc",
        "tokens.cc",
    ],
    hdrs = [
        "memory.h",
        "summarizing.h",
        "tokens.h",
    ],
    deps = ["//np/models/layers:perceptron"],
)

np_plugin(
    name = "attention",
    conformance = [UNDER % "[np.attention] { width: 24 heads: 2 decoder_layers: 2 }"],
    deps = [":sets"],
)

np_plugin(
    name = "convolution",
    conformance = [UNDER % "[np.convolution] { points_per_unit: 8 levels: 2 channels: 8 }"],
    proto_deps = ["//np/models/layers:conv_network_proto"],
    deps = ["//np/models/layers:conv_network"],
)

np_plugin(
    name = "deep_set",
    conformance = [UNDER % "[np.deep_set] { width: 20 decoder_layers: 2 }"],
    deps = [":sets"],
)

np_plugin(
    name = "readout",
    conformance = [UNDER % "[np.readout] { width: 12 encoder { [np.convolution] { points_per_unit: 8 levels: 2 channels: 8 } } }"],
    deps = [
        ":convolution",
        "//np/models/layers:perceptron",
    ],
)

np_plugin(
    name = "transformer",
    conformance = [
        UNDER % "[np.transformer] { width: 16 layers: 2 }",
        UNDER % "[np.transformer] { width: 16 layers: 2 translation_equivariant: true }",
    ],
    deps = [":sets"],
)

np_plugins()
