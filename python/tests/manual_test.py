"""Runs the commands and the code of the manual, at a small budget."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SMALLER = {
    r"minutes=[\d.]+": "minutes=0.1",
    r"\btasks: \d+": "tasks: 320",
    r"--config=sawtooth_ardnp.pbtxt$": r"\g<0> --override='test_tasks: 4'",
}


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/python.md"])
def test_page(page, shell):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    names, ran = {}, 0
    for language, code in blocks:
        # .ci/package installs, and the importer's test has the other library.
        if "./bazel" in code or "import neuralprocesses" in code:
            continue
        for pattern, smaller in SMALLER.items():
            code = re.sub(pattern, smaller, code, flags=re.M)
        {"sh": shell, "python": lambda code: exec(code, names)}[language](code)
        ran += 1
    assert ran >= 2
