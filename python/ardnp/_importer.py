"""Imports a trained model of the library neuralprocesses."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ardnp import _core
from ardnp._data import Array
from ardnp._model import Model
from ardnp._neuralprocesses import Reading, to_numpy

# In the predictions' own scale. Float32's rounding stays far below it.
_TOLERANCE = 1e-3


def from_neuralprocesses(model: Any, domain: ArrayLike) -> Model:
    """Converts a PyTorch ConvCNP or ConvGNP that `construct_convgnp` has built.

    The domain is (lower, upper), or one such pair for each of two inputs. The
    result predicts as the library does for a batch that spans just that range.
    Context sets beyond the outputs become side channels.
    """
    reading = Reading(model)
    bounds = np.array(domain, dtype=np.float64, ndmin=2)
    if bounds.shape != (reading.input_dims, 2) or not (
        np.isfinite(bounds).all() and (np.diff(bounds) > 0).all()
    ):
        raise ValueError(
            f"the domain must be {reading.input_dims} pair(s) (lower, upper)"
        )
    corners = next(model.parameters()).new_tensor(bounds[None])
    recipe = (
        f"data {{ [np.supplied] {{ input_dims: {reading.input_dims} "
        f"outputs: {reading.outputs} "
        f"side_channels: {reading.context_sets - reading.outputs} }} }} "
        f"model {{ {reading.config(corners)} }}"
    )
    imported = Model(_core.create(recipe, reading.weights()))
    _check_agreement(model, imported, bounds)
    return imported


def _check_agreement(theirs: Any, ours: Model, bounds: Array) -> None:
    """Finds the options that leave no trace in the weights, such as activations."""
    random = np.random.default_rng(0)
    x = random.uniform(*bounds.T, size=(40, len(bounds)))
    x[-2:] = bounds.T
    y = random.normal(size=(10, len(ours.outputs + ours.side)))
    parameter = next(theirs.parameters())

    def tensor(points: Array) -> Any:
        return parameter.new_tensor(points.T[None])

    sets = [(tensor(x[: len(y)]), tensor(values[:, None])) for values in y.T]
    prediction = theirs(sets, tensor(x))
    mean, sd = to_numpy(prediction.mean)[0].T, to_numpy(prediction.var)[0].T ** 0.5
    found = ours.predict((x[: len(y)], y), x, quantiles=False)
    gap = np.abs(
        [found["mean"].reshape(sd.shape) - mean, found["sd"].reshape(sd.shape) - sd]
    )
    if not gap.max() <= _TOLERANCE * (np.abs(mean).max() + sd.max()):
        raise ValueError(
            f"cannot import this model: predictions would differ by {gap.max():.2g}. "
            "It must have the default unet_activations, divide_by_density and epsilon"
        )
