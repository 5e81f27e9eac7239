# From users' tables to fitted models, and from those to predictions.

package(default_visibility = [
    "//np/fuzz:__pkg__",
    "//python:__pkg__",
    "//tools:__pkg__",
])

exports_files(["testdata/version_1.safetensors"])

cc_library(
    name = "fitted_model",
    srcs = [
        "fitted_model.cc",
        "marginals.cc",
    ],
    hdrs = [
        "fitted_model.h",
        "marginals.h",
    ],
    deps = [
        "//np:plugins",
        "//np/data/table",
        "//np/deploy:autoregressive",
        "//np/eval",
        "//np/models:cnp",
        "//np/models:scaled",
        "//np/models:trivial",
    ],
)

cc_library(
    name = "fit",
    srcs = [
        "accuracy.cc",
        "budget.cc",
        "figures.cc",
        "fit.cc",
        "plan.cc",
    ],
    hdrs = [
        "accuracy.h",
        "budget.h",
        "figures.h",
        "fit.h",
        "plan.h",
    ],
    deps = [
        ":fitted_model",
        "//np/core:file_lock",
        "//np/eval/report",
    ],
)

cc_library(
    name = "predict",
    srcs = [
        "answer.cc",
        "predict.cc",
        "query.cc",
        "suggest.cc",
    ],
    hdrs = [
        "answer.h",
        "predict.h",
        "query.h",
        "suggest.h",
    ],
    deps = [":fitted_model"],
)

cc_library(
    name = "one_model",
    srcs = ["one_model.cc"],
    hdrs = ["one_model.h"],
    deps = [":fitted_model"],
)

cc_test(
    name = "fit_test",
    size = "medium",
    srcs = ["fit_test.cc"],
    data = [
        "testdata/version_1.safetensors",
        "//examples",
    ],
    tags = ["cpu:2"],
    deps = [
        ":fit",
        ":predict",
        "//np/testing",
        "//third_party:gtest_main",
    ],
)
