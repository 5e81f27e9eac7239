cc_library(
    name = "kernels",
    srcs = [
        "kriging.cc",
        "packed_matrix.cc",
        "product.cc",
        "rows.cc",
    ],
    hdrs = [
        "kriging.h",
        "packed_matrix.h",
        "product.h",
        "rows.h",
    ],
    # This leaves SSE2, AVX2, and AVX-512 and NEON with and without bfloat16.
    # The others add nothing to these kernels, or have vectors of no fixed size.
    defines = ["HWY_DISABLED_TARGETS='(HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3|HWY_ALL_SVE)'"],
    textual_hdrs = [
        "kriging.cc",
        "product.cc",
        "rows.cc",
        "vectors-inl.h",
    ],
    visibility = ["//np/models:__subpackages__"],
    deps = ["//third_party:highway"],
)

cc_test(
    name = "kernels_test",
    size = "small",
    srcs = ["kernels_test.cc"],
    deps = [
        ":kernels",
        "//np/core:random",
        "//third_party:gtest_main",
    ],
)
