# Every plugin in this repository, for programs that assemble configs.
cc_library(
    name = "plugins",
    visibility = [
        "//np/fit:__pkg__",
        "//np/fuzz:__pkg__",
        "//np/testing:__pkg__",
        "//tools:__pkg__",
    ],
    deps = [
        "//np/data:plugins",
        "//np/data/table:plugins",
        "//np/deploy:plugins",
        "//np/models:plugins",
        "//np/models/encoders:plugins",
        "//np/models/heads:plugins",
        "//np/train/objectives:plugins",
    ],
)
