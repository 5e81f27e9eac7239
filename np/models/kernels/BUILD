cc_library(
    name = "kernels",
    srcs = [
        "packed_matrix.cc",
        "rows.cc",
    ],
    hdrs = [
        "packed_matrix.h",
        "rows.h",
    ],
    # This leaves AVX-512, AVX2, SSE2 and NEON. The others add nothing to these
    # kernels, or have vectors of no fixed size.
    defines = ["HWY_DISABLED_TARGETS='(HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_ZEN4|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3|HWY_ALL_SVE)'"],
    textual_hdrs = ["rows.cc"],
    visibility = ["//np/models:__subpackages__"],
    deps = ["//third_party:highway"],
)
