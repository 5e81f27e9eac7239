filegroup(
    name = "examples",
    srcs = glob([
        "*.csv",
        "*.pbtxt",
    ]),
    visibility = ["//visibility:public"],
)
