load("//third_party:proto.bzl", "np_proto")

package(default_visibility = ["//visibility:public"])

np_proto(
    name = "options_proto",
    src = "options.proto",
)

np_proto(
    name = "plugins_proto",
    src = "plugins.proto",
)

np_proto(
    name = "kernel_proto",
    src = "kernel.proto",
    deps = [":options_proto"],
)

cc_library(
    name = "proto_sources",
    hdrs = ["proto_sources.h"],
)

cc_library(
    name = "file",
    srcs = ["file.cc"],
    hdrs = ["file.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "file_lock",
    srcs = ["file_lock.cc"],
    hdrs = ["file_lock.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "lent",
    hdrs = ["lent.h"],
)

cc_library(
    name = "ranks",
    srcs = ["ranks.cc"],
    hdrs = ["ranks.h"],
    deps = [
        ":random",
        "//third_party:abseil",
        "//third_party:mpi",
    ],
)

cc_library(
    name = "random",
    srcs = ["random.cc"],
    hdrs = ["random.h"],
)

cc_library(
    name = "registry",
    srcs = [
        "field_name.cc",
        "options.cc",
        "registry.cc",
    ],
    hdrs = [
        "field_name.h",
        "options.h",
        "registry.h",
    ],
    deps = [
        ":options_proto",
        ":plugins_proto",
        "//third_party:abseil",
        "//third_party:glog",
    ],
)

cc_library(
    name = "text_proto",
    srcs = ["text_proto.cc"],
    hdrs = ["text_proto.h"],
    deps = [":registry"],
)

cc_library(
    name = "data_set",
    hdrs = ["data_set.h"],
    deps = [
        ":random",
        ":registry",
    ],
)

# Everything that needs tensors.
cc_library(
    name = "core",
    srcs = [
        "covariance.cc",
        "deviance.cc",
        "device.cc",
        "errors.cc",
        "gaussian.cc",
        "model.cc",
        "model_file.cc",
        "parallel.cc",
        "program.cc",
        "random_tensor.cc",
        "safetensors.cc",
        "stop_signals.cc",
        "task.cc",
    ],
    hdrs = [
        "covariance.h",
        "denoiser.h",
        "deployment.h",
        "deviance.h",
        "device.h",
        "distribution.h",
        "encoder.h",
        "errors.h",
        "gaussian.h",
        "head.h",
        "latent.h",
        "logging.h",
        "mixtures.h",
        "model.h",
        "model_file.h",
        "objective.h",
        "open_state.h",
        "parallel.h",
        "parameters.h",
        "program.h",
        "random_tensor.h",
        "requirements.h",
        "safetensors.h",
        "stop_signals.h",
        "task.h",
    ],
    deps = [
        ":data_set",
        ":file",
        ":kernel_proto",
        "//third_party:json",
        "//third_party:torch",
    ],
)

cc_test(
    name = "core_test",
    size = "small",
    srcs = [
        "core_test.cc",
        "gaussian_test.cc",
    ],
    deps = [
        ":file_lock",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
