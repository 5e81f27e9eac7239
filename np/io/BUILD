# Tables in users' file formats.

package(default_visibility = [
    "//np/data:__subpackages__",
    "//np/eval:__subpackages__",
    "//np/fit:__pkg__",
    "//np/fuzz:__pkg__",
    "//np/testing:__pkg__",
    "//python:__pkg__",
])

cc_library(
    name = "table",
    srcs = [
        "keys.cc",
        "numbers.cc",
        "table.cc",
        "times.cc",
    ],
    hdrs = [
        "keys.h",
        "numbers.h",
        "table.h",
        "times.h",
    ],
    deps = [
        "//third_party:abseil",
        "//third_party:arrow",
    ],
)

cc_library(
    name = "table_file",
    srcs = [
        "cf_time.cc",
        "csv.cc",
        "netcdf_file.h",
        "netcdf_reader.cc",
        "netcdf_writer.cc",
        "parquet.cc",
        "table_file.cc",
    ],
    hdrs = [
        "cf_time.h",
        "csv.h",
        "netcdf.h",
        "parquet.h",
        "table_file.h",
    ],
    deps = [
        ":table",
        "//np/core:file",
        "//np/core:lent",
        "//third_party:netcdf",
        "//third_party:parquet",
    ],
)

cc_library(
    name = "task_file",
    srcs = ["task_file.cc"],
    hdrs = ["task_file.h"],
    deps = [":table_file"],
)

cc_test(
    name = "io_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":task_file",
        "//np/core:random",
        "//third_party:gtest_main",
    ],
)
