"""The functions that train, score and load models."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from numpy.typing import ArrayLike

from ardnp import _core
from ardnp._data import Array, Arrays, as_array, as_seed, wrap
from ardnp._model import Model
from ardnp._report import Report

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

File: TypeAlias = str | PathLike[str]
Table: TypeAlias = "pd.DataFrame | xr.Dataset | xr.DataArray | File"
Names: TypeAlias = str | Sequence[str]
# Each is (x, y), or (x_context, y_context, x_targets, y_targets).
Tasks: TypeAlias = Iterable[Sequence[ArrayLike]]


Options = TypeVar("Options")


def _configs() -> Path:
    """Beside the module's folder in Bazel's tree, or else the installed ones."""
    up = Path(__file__).parents
    return (
        up[2] / "configs" if up[1].name == "python" else up[4] / "share/ardnp/configs"
    )


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def _table_source(table: Table | None) -> _core._Source | None:
    if table is None or isinstance(table, str | PathLike):
        return table
    wrapped = wrap(table)
    if isinstance(wrapped, Arrays):
        raise TypeError("fit takes a frame, a data set or a file; train takes arrays")
    return wrapped.source


def _supply(tasks: Tasks | None) -> tuple[_core._NextTask, tuple[int, int]]:
    """A function for the next task, and the first one's inputs and outputs."""
    if tasks is None:
        return None, (1, 1)
    stream = iter(tasks)

    def next_task() -> list[Array]:
        task = next(stream, None)
        if task is None:
            raise ValueError("the tasks ran out: the generator must never end")
        if not isinstance(task, tuple | list) or len(task) not in (2, 4):
            raise TypeError(
                "a task must be (x, y) or (x_context, y_context, x_targets, y_targets)"
            )
        return [as_array(part) for part in task]

    first = next_task()
    stream = itertools.chain([first], stream)
    inputs, outputs = (part.shape[-1] if part.ndim > 1 else 1 for part in first[-2:])
    return next_task, (inputs, outputs)


def _options(options: Options, **values: Any) -> Options:
    for name, value in values.items():
        if value is not None:
            setattr(options, name, value)
    return options


def fit(
    data: Table | None = None,
    *,
    task: Names = (),
    inputs: Names = (),
    outputs: Names = (),
    side: Names = (),
    covariates: Names = (),
    site: str | None = None,
    missing: Sequence[float] = (),
    values: Literal["real", "amount", "fraction", "percent", "binary"] | None = None,
    purpose: Names = (),
    split_by: str | None = None,
    split_time: str | None = None,
    test_tasks: Table | None = None,
    simulator: Tasks | None = None,
    config: File | None = None,
    output_dir: File | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    only: Names = (),
    seed: int | None = None,
    threads: int = 0,
) -> Model:
    """Trains several models on a table, and returns the one that validates best.

    The arguments are the flags of the command `ardnp-fit`. One further network
    trains on a `simulator`'s tasks, in the table's units. With an `output_dir`
    the files are kept, and a fit that was stopped resumes.
    """
    if config is None and (data is None or not (len(inputs) and len(outputs))):
        raise TypeError("fit needs data, inputs and outputs")
    if minutes is not None and steps:
        raise ValueError("minutes cannot go with steps")
    next_task, shape = _supply(simulator)
    supplied = {"[np.supplied]": {"input_dims": shape[0], "outputs": shape[1]}}
    columns = {
        "task": _listed(task),
        "input": _listed(inputs),
        "output": _listed(outputs),
        "side": _listed(side),
        "covariate": _listed(covariates),
        "site": site,
        "missing": list(map(float, missing)),
        "values": values,
        "purpose": _listed(purpose),
        "split_by": split_by,
        "split_time": split_time,
        "simulator": supplied if next_task else None,
    }
    with TemporaryDirectory() as scratch:
        folder = Path(output_dir or scratch)
        options = _options(
            _core.FitOptions(),
            output_dir=folder,
            minutes=minutes,
            steps=steps,
            only=_listed(only),
            threads=threads,
        )
        rows, tests = _table_source(data), _table_source(test_tasks)
        text = json.dumps({name: value for name, value in columns.items() if value})
        seed = None if seed is None else as_seed(seed)
        _core.fit(rows, tests, config, text, seed, options, next_task, shape)
        return Model(_core.load(folder / "model.safetensors"), Report.read(folder))


def train(
    data: Tasks | str,
    model: str = "[np.conv_cnp] {}",
    *,
    sizes: str = "",
    training: str = "",
    deployment: str = "",
    seed: int = 0,
    device: str = "cpu",
    threads: int = 0,
) -> Model:
    """Trains one model on the tasks of an endless generator.

    A task (x, y) is cut at random into a context and targets. All strings but
    the device are the text protos of a config's fields, and `data` may be one
    too, such as "[np.sawtooth] {}".
    """
    next_task, shape = _supply(None if isinstance(data, str) else data)
    if not isinstance(data, str):
        data = f"[np.supplied] {{ input_dims: {shape[0]} outputs: {shape[1]} }}"
    texts = (data, model, sizes, training, deployment)
    return Model(_core.train(*texts, as_seed(seed), device, threads, next_task, shape))


def evaluate(
    config: File,
    *,
    override: str = "",
    only: Names = (),
    output_dir: File | None = None,
    model_dir: File | None = None,
    retrain: bool = False,
    test_tasks: File | None = None,
    device: str = "cpu",
    threads: int = 0,
) -> Report:
    """Trains and scores a config's models, as the command `ardnp-eval` does."""
    options = _options(
        _core.EvalOptions(),
        only=_listed(only),
        output_dir=output_dir,
        model_dir=model_dir,
        retrain=retrain,
        test_tasks=test_tasks,
        device=device,
        threads=threads,
    )
    return Report.read(_core.evaluate(config, override, _configs(), options))


def load(
    path: File,
    experiment: str | None = None,
    *,
    override: str = "",
    model_dir: File | None = None,
) -> Model:
    """Opens a model file, or the shipped or stored model of a config's experiment."""
    if experiment is None:
        return Model(_core.load(path))
    options = _options(_core.EvalOptions(), model_dir=model_dir)
    return Model(_core.load_experiment(path, override, _configs(), options, experiment))
