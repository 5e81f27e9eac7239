filegroup(
    name = "configs",
    srcs = glob([
        "**/*.pbtxt",
        "models/*",
    ]),
    visibility = ["//visibility:public"],
)
