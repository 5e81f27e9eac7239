# The Python module. `./bazel run //python -- SCRIPT` runs Python with it.

load("@conda//:prefix.bzl", "PREFIX")
load("//:version.bzl", "VERSION_DEFINE")

cc_binary(
    name = "ardnp/_core.so",
    srcs = glob([
        "binding/*.cc",
        "binding/*.h",
    ]),
    copts = ["-fvisibility=hidden"],
    linkopts = ["-Wl,-Bsymbolic-functions"],
    linkshared = True,
    local_defines = [VERSION_DEFINE],
    deps = [
        "//np/data:supplied",
        "//np/fit",
        "//np/fit:one_model",
        "//np/fit:predict",
        "//third_party:nanobind",
    ],
)

filegroup(
    name = "module",
    srcs = ["ardnp/_core.so"] + glob(
        ["ardnp/*"],
        exclude = ["ardnp/__pycache__"],
    ),
    visibility = ["//visibility:public"],
)

sh_binary(
    name = "python",
    srcs = ["python.sh"],
    data = [
        ":module",
        "//configs",
    ],
    env = {"PYTHON": PREFIX + "/bin/python"},
)

[sh_test(
    name = test.removeprefix("tests/").removesuffix(".py"),
    size = "medium",
    srcs = ["python.sh"],
    args = [
        "-m pytest -q --tb=short -p no:cacheprovider",
        "python/" + test,
    ],
    data = [
        test,
        "tests/conftest.py",
        ":module",
        "//:manual",
        "//configs",
        "//examples",
        "//tools:eval",
        "//tools:fit",
        "//tools:predict",
    ],
    env = {"PYTHON": PREFIX + "/bin/python"},
    tags = [
        "cpu:2",
        # Python would have to load the sanitizers' library first.
        "no_sanitize",
    ],
) for test in glob(["tests/*_test.py"])]
