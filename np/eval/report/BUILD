# Tables, JSON and HTML of an evaluation's results.

package(default_visibility = [
    "//np/eval:__pkg__",
    "//np/fit:__pkg__",
    "//tools:__pkg__",
])

cc_library(
    name = "results",
    hdrs = ["results.h"],
)

cc_library(
    name = "summary",
    srcs = ["summary.cc"],
    hdrs = ["summary.h"],
    deps = [":results"],
)

cc_library(
    name = "report",
    srcs = ["report.cc"],
    hdrs = ["report.h"],
    deps = [
        ":figures",
        ":html",
        ":json",
        ":results",
        ":table",
        "//np/core:file",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "table",
    srcs = ["table.cc"],
    hdrs = ["table.h"],
    deps = [
        ":results",
        ":summary",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "json",
    srcs = ["json.cc"],
    hdrs = ["json.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":results",
        ":summary",
        "//third_party:json",
    ],
)

cc_library(
    name = "plot",
    srcs = ["plot.cc"],
    hdrs = ["plot.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":results",
        "//third_party:abseil",
        "//third_party:plplot",
    ],
)

cc_library(
    name = "figures",
    srcs = [
        "figures.cc",
        "noise_figures.cc",
        "sweep_figures.cc",
    ],
    hdrs = [
        "figures.h",
        "noise_figures.h",
        "sweep_figures.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":plot",
        ":results",
        ":summary",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "html",
    srcs = ["html.cc"],
    hdrs = ["html.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":figures",
        ":plot",
        ":results",
        ":table",
        "//third_party:abseil",
    ],
)

cc_test(
    name = "report_test",
    size = "small",
    srcs = [
        "figures_test.cc",
        "plot_test.cc",
        "report_test.cc",
    ],
    deps = [
        ":figures",
        ":plot",
        ":report",
        ":results",
        "//np/core:file",
        "//third_party:abseil",
        "//third_party:gtest_main",
        "//third_party:json",
    ],
)
