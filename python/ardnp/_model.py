"""A trained model, and the questions that it answers."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ardnp import _core
from ardnp._data import Data, as_seed, wrap
from ardnp._report import Report


class Model:
    """Comes from `fit`, `train`, `load` or `from_neuralprocesses`.

    A context holds the measurements to go by, or is None. Targets are where to
    predict. Each is a pandas frame or an xarray data set with the model's
    columns, or arrays: (x, y), or x alone. An answer has the targets' form.
    """

    def __init__(self, core: _core.FittedModel, report: Report | None = None) -> None:
        self._core = core
        self.task, self.inputs, self.covariates, self.outputs, self.side = map(
            tuple, core.columns()
        )
        self.report = report
        """How the models of `fit` scored. A model file does not keep it."""

    @property
    def recipe(self) -> str:
        """The data, the model and its training, as a text proto."""
        return self._core.recipe()

    def predict(
        self,
        context: Data | None,
        targets: Data,
        *,
        quantiles: bool = True,
        seed: int = 0,
    ) -> Any:
        """The mean, sd, q025, q500 and q975 of a new measurement at each target.

        A frame or a data set gains them as OUT_mean and so on, for each output
        OUT. Arrays give a dict. The seed matters only to an AR DNP.
        """
        request = _core.Request(moments=True, quantiles=quantiles, seed=as_seed(seed))
        asked = wrap(targets)
        values, _ = self._core.predict(_source(context), asked.source, request)
        return asked.with_summaries(request.names(), self.outputs, values)

    def sample(
        self,
        context: Data | None,
        targets: Data,
        samples: int = 1,
        *,
        seed: int = 0,
        deployment: str = "",
    ) -> Any:
        """Joint samples of each task's targets.

        A frame gains OUT_sample_1 and so on, and a data set OUT_sample along a
        dimension "sample". For arrays, the samples are the first axis. The
        deployment is a text proto, such as "[np.direct] {}".
        """
        if samples < 1:
            raise ValueError("samples must be at least 1")
        request = _core.Request(
            samples=samples, seed=as_seed(seed), deployment=deployment
        )
        asked = wrap(targets)
        values, _ = self._core.predict(_source(context), asked.source, request)
        return asked.with_samples(request.names(), self.outputs, values)

    def log_likelihood(
        self,
        context: Data | None,
        targets: Data,
        *,
        seed: int = 0,
        deployment: str = "",
    ) -> float:
        """The joint log-density of the targets' values, divided by their number."""
        request = _core.Request(
            likelihood=True, seed=as_seed(seed), deployment=deployment
        )
        _, score = self._core.predict(_source(context), wrap(targets).source, request)
        if score is None:
            raise ValueError(f"the targets have no value of {', '.join(self.outputs)}")
        return score

    def suggest(
        self,
        context: Data | None,
        targets: Data,
        count: int = 1,
        *,
        candidates: Data | None = None,
    ) -> Any:
        """The sites where new sensors would tell most about the targets.

        They are rows of the candidates, or else of the targets, with a
        sensor_rank and the share of variance_removed.
        """
        sites = wrap(targets if candidates is None else candidates)
        asked = wrap(targets).source
        return sites.chosen(
            *self._core.suggest(_source(context), asked, sites.source, count)
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a file for `load` and for the command `ardnp-predict`."""
        self._core.save(path)

    def __repr__(self) -> str:
        known = ", ".join(self.inputs + self.covariates)
        return f"<ardnp.Model of {', '.join(self.outputs)} at {known}>"

    def __reduce__(self) -> tuple[Any, ...]:
        with TemporaryDirectory() as folder:
            path = Path(folder, "model")
            self.save(path)
            return _from_bytes, (path.read_bytes(), self.report)


def _from_bytes(content: bytes, report: Report | None) -> Model:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model")
        path.write_bytes(content)
        return Model(_core.load(path), report)


def _source(context: Data | None) -> _core._Source | None:
    return None if context is None else wrap(context).source
