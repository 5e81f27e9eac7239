exports_files([
    ".clang-tidy",
    "environment.yml",
])
