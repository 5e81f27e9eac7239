# Users' own tables as a data set.

load("//np:plugin.bzl", "np_plugin", "np_plugins")

package(default_visibility = [
    "//np/fit:__pkg__",
    "//np/fuzz:__pkg__",
])

np_plugin(
    name = "table",
    srcs = [
        "cut.cc",
        "records.cc",
        "split.cc",
        "survey.cc",
    ],
    hdrs = [
        "cut.h",
        "records.h",
        "split.h",
        "survey.h",
        "table.h",
    ],
    conformance = ["data { [np.table] { path: 'examples/el_nino.csv' task: 'year' input: 'month' output: 'temperature' } }"],
    test_data = ["//examples"],
    deps = [
        "//np/core:data_set",
        "//np/io:task_file",
    ],
)

cc_test(
    name = "table_test",
    size = "small",
    srcs = ["table_test.cc"],
    deps = [
        ":table",
        "//np/data:predator_prey",
        "//third_party:gtest_main",
    ],
)

np_plugins()
