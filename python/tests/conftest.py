"""The tests run in Bazel's tree of files, or on an installed package."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session", autouse=True)
def workplace(tmp_path_factory):
    """A current folder with the examples, and the commands on the PATH."""
    folder = tmp_path_factory.mktemp("work")
    shutil.copytree(ROOT / "examples", folder / "examples")
    if "TEST_SRCDIR" in os.environ:
        (folder / "bin").mkdir()
        for tool in ["eval", "fit", "predict"]:
            (folder / f"bin/ardnp-{tool}").symlink_to(ROOT / "tools" / tool)
        os.environ["PATH"] = f"{folder}/bin:{os.environ['PATH']}"
        os.environ["BUILD_WORKSPACE_DIRECTORY"] = str(ROOT)
    os.chdir(folder)


@pytest.fixture(scope="session")
def shell():
    """Runs a script that must succeed, and returns what it prints."""

    def run(script):
        command = ["bash", "-euo", "pipefail", "-c", script]
        return subprocess.run(
            command, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    return run
