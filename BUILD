exports_files([
    ".clang-tidy",
    "LICENSE",
    "environment.yml",
])

# The pages whose code the tests run.
filegroup(
    name = "manual",
    srcs = [
        "README.md",
        "docs/python.md",
        "docs/tutorial.md",
    ],
    visibility = ["//python:__pkg__"],
)
