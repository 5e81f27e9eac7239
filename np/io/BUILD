# Tables in users' file formats.

package(default_visibility = [
    "//np/data:__pkg__",
    "//np/eval:__subpackages__",
    "//np/fit:__pkg__",
    "//np/testing:__pkg__",
])

cc_library(
    name = "table",
    srcs = ["table.cc"],
    hdrs = ["table.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "csv",
    srcs = ["csv.cc"],
    hdrs = ["csv.h"],
    deps = [
        ":table",
        "//np/core:file",
        "//third_party:abseil",
        "//third_party:arrow",
    ],
)

cc_library(
    name = "numbers",
    srcs = ["numbers.cc"],
    hdrs = ["numbers.h"],
    deps = [
        ":table",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "task_file",
    srcs = ["task_file.cc"],
    hdrs = ["task_file.h"],
    deps = [
        ":csv",
        ":numbers",
        ":table",
        "//third_party:abseil",
    ],
)

cc_test(
    name = "io_test",
    size = "small",
    srcs = [
        "csv_test.cc",
        "numbers_test.cc",
        "task_file_test.cc",
    ],
    deps = [
        ":csv",
        ":numbers",
        ":table",
        ":task_file",
        "//third_party:abseil",
        "//third_party:gtest_main",
    ],
)
