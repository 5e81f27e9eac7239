load("//np:plugin.bzl", "np_plugin", "np_plugins")
load("//third_party:proto.bzl", "np_proto")

np_proto(
    name = "layout_proto",
    src = "layout.proto",
    visibility = ["//visibility:public"],
    deps = ["//np/core:options_proto"],
)

cc_library(
    name = "layout",
    srcs = ["layout.cc"],
    hdrs = ["layout.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":layout_proto",
        "//np/core:data_set",
    ],
)

np_plugin(
    name = "gp",
    conformance = [
        "data { [np.gp] {} }",
        "data { [np.gp] { kernel { family: MATERN } layout { input_dims: 2 mixing: [1, 2, 3, 4] } } }",
    ],
    proto_deps = [
        ":layout_proto",
        "//np/core:kernel_proto",
    ],
    deps = [
        ":layout",
        "//np/core",
    ],
)

np_plugin(
    name = "mixture",
    conformance = ["data { [np.mixture] { part { [np.gp] {} } part { [np.sawtooth] {} } layout { mixing: [1, 2, 3, 4] } } }"],
    proto_deps = [":layout_proto"],
    deps = ["//np/core:data_set"],
)

np_plugin(
    name = "predator_prey",
    conformance = ["data { [np.predator_prey] {} }"],
    visibility = ["//np/data:__subpackages__"],
    deps = ["//np/core:data_set"],
)

np_plugin(
    name = "supplied",
    hdrs = ["supplied.h"],
    # Its tasks come from its caller, so data_test checks it.
    conformance = [],
    visibility = ["//python:__pkg__"],
    deps = [
        "//np/core:data_set",
        "//np/core:lent",
    ],
)

np_plugin(
    name = "waves",
    conformance = [
        "data { [np.sawtooth] {} }",
        "data { [np.square_wave] {} }",
        "data { [np.sawtooth] { layout { input_dims: 2 mixing: [1, 2, 3, 4] } } }",
    ],
    proto_deps = [":layout_proto"],
    deps = [":layout"],
)

cc_test(
    name = "data_test",
    size = "small",
    srcs = ["data_test.cc"],
    deps = [
        ":supplied",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)

np_plugins()
