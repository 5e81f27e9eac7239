# Fuzz targets for the readers. As tests, they replay the inputs under seeds/.

package(default_testonly = True)

config_setting(
    name = "sanitize",
    define_values = {"sanitize": "true"},
)

cc_library(
    name = "fuzz",
    srcs = ["fuzz.cc"],
    hdrs = ["fuzz.h"],
    deps = ["//third_party:abseil"],
    alwayslink = True,
)

cc_library(
    name = "replay",
    srcs = ["replay.cc"],
    deps = [
        ":fuzz",
        "//np/core:file",
        "//third_party:gtest",
    ],
)

[cc_test(
    name = reader,
    size = "small",
    srcs = [reader + ".cc"],
    args = ["np/fuzz/" + seed for seed in glob(["seeds/%s/*" % reader])],
    data = glob(["seeds/%s/*" % reader]) + [
        "//examples",
        "//np/fit:testdata/version_1.safetensors",
    ],
    linkopts = select({
        ":sanitize": ["-fsanitize=fuzzer"],
        "//conditions:default": [],
    }),
    deps = [":fuzz"] + deps + select({
        ":sanitize": [],
        "//conditions:default": [":replay"],
    }),
) for reader, deps in {
    "config": [
        "//np/eval",
        "//np:plugins",
    ],
    "fitted_model": ["//np/fit:predict"],
    "model_file": ["//np/core"],
    "netcdf": ["//np/io:table_file"],
    "table": [
        "//np/data/table",
        "//np/io:task_file",
    ],
}.items()]
