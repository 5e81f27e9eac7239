# Its tree of files is what the conda package holds.
sh_binary(
    name = "contents",
    srcs = ["package.sh"],
    data = [
        "//:LICENSE",
        "//configs",
        "//examples",
        "//python:module",
        "//tools:eval",
        "//tools:fit",
        "//tools:predict",
    ],
)

exports_files(["package.sh"])
