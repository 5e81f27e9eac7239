from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[np.float64]
_Path: TypeAlias = str | PathLike[str]
# Inputs and values, a file, or a function from column names to an Arrow stream.
_Source: TypeAlias = tuple[_Array, _Array | None] | _Path | Callable[[list[str]], Any]
_NextTask: TypeAlias = Callable[[], Sequence[_Array]] | None

version: str

class Request:
    def __init__(
        self,
        moments: bool = False,
        quantiles: bool = False,
        samples: int = 0,
        likelihood: bool = False,
        seed: int = 0,
        deployment: str = "",
    ) -> None: ...
    def names(self) -> list[str]: ...

class FitOptions:
    output_dir: _Path
    minutes: float
    steps: int
    only: list[str]
    threads: int

class EvalOptions:
    output_dir: _Path
    model_dir: _Path
    only: list[str]
    retrain: bool
    test_tasks: _Path
    threads: int
    device: str

class FittedModel:
    # The task, the inputs, the covariates, the outputs and the side channels.
    def columns(self) -> tuple[list[str], ...]: ...
    def recipe(self) -> str: ...
    def save(self, path: _Path, /) -> None: ...
    # Values [the request's names, rows, outputs], and the log-likelihood.
    def predict(
        self, context: _Source | None, targets: _Source, request: Request
    ) -> tuple[_Array, float | None]: ...
    def suggest(
        self, context: _Source | None, targets: _Source, candidates: _Source, count: int
    ) -> tuple[list[int], dict[str, list[float]]]: ...

def load(path: _Path, /) -> FittedModel: ...
def load_experiment(
    config: _Path, override: str, shipped: _Path, options: EvalOptions, name: str, /
) -> FittedModel: ...
def create(recipe: str, weights: Mapping[str, _Array], /) -> FittedModel: ...
def evaluate(
    config: _Path, override: str, shipped: _Path, options: EvalOptions, /
) -> Path: ...
def train(
    data: str,
    model: str,
    sizes: str,
    training: str,
    deployment: str,
    seed: int,
    device: str,
    threads: int,
    next_task: _NextTask,
    shape: tuple[int, int],
    /,
) -> FittedModel: ...
def fit(
    data: _Source | None,
    test_tasks: _Source | None,
    config: _Path | None,
    columns_as_json: str,
    seed: int | None,
    options: FitOptions,
    next_task: _NextTask,
    shape: tuple[int, int],
    /,
) -> None: ...
