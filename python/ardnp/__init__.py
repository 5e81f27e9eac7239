"""Neural processes: learn from many small data sets to predict a new one."""

from ardnp._core import version as __version__
from ardnp._importer import from_neuralprocesses
from ardnp._learning import evaluate, fit, load, train
from ardnp._model import Model
from ardnp._report import Report

__all__ = [
    "Model",
    "Report",
    "__version__",
    "evaluate",
    "fit",
    "from_neuralprocesses",
    "load",
    "train",
]
