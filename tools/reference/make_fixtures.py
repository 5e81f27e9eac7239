"""Records the reference's weights and predictions, for our models to match.

Usage: tools/reference/run make_fixtures.py

Each file in np/models/testdata holds our config for the model (the metadata
"model"), its float32 weights in our names and layout, a batch of tasks, and
what the reference predicts for them in float64.
"""

import math
from pathlib import Path

import lab
import neuralprocesses.torch as nps
import torch
from ardnp._neuralprocesses import Reading, parts, taps_in_out
from networks import LAYERS, MAX_NOISE_VARIANCE, Network, Points, level_query, noised
from safetensors.torch import save_file
from torch import Tensor

FOLDER = Path(__file__).resolve().parents[2] / "np/models/testdata"
BATCH, CONTEXT_SIZE, TARGETS = 2, 15, 20

# The reference adds a linear map after the decoder only if the head needs more
# numbers than there are channels. The ranks cover both cases.
NETWORKS = {
    "conv_cnp": Network(channels=8),
    "conv_gnp": Network(channels=12, rank=16),
    "ar_dnp": Network(channels=10, rank=4, layers=LAYERS),
    "conv_gnp_2d": Network(
        channels=8, rank=4, dimensions=2, points_per_unit=16, levels=3
    ),
}

# The range of each input. Unequal sides in 2D show up swapped axes.
RANGES = {1: [(-2.0, 2.0)], 2: [(-1.0, 1.0), (-0.25, 1.0)]}


def randomise(model: nps.Model, network: Network) -> None:
    """Draws weights that carry a signal through every layer.

    With the default weights the context barely reaches the deep layers, and a
    mistake in one of them would pass a test.
    """
    for name, layer in Reading(model).layers.items():
        taps, inputs, _ = taps_in_out(layer).shape
        if getattr(layer, "transposed", False):
            taps /= 2**network.dimensions  # The stride skips the other taps.
        # The decoder sums over about 3 cells in each dimension.
        gain = 2**0.5 if name.startswith("unet") else 1.5**-network.dimensions
        layer.weight.normal_(std=gain / math.sqrt(taps * inputs))
        layer.bias.normal_(std=0.15)
    for set_conv in parts(model, "SetConv"):
        cells = torch.empty(()).uniform_(0.7, 1.6)
        set_conv.log_scale.copy_(torch.log(cells / network.points_per_unit))


def export_weights(model: nps.Model, network: Network) -> dict[str, Tensor]:
    prefix = "weights/base." if network.layers > 1 else "weights/"
    weights = Reading(model).weights().items()
    return {prefix + name: torch.tensor(value).float() for name, value in weights}


def config(model: nps.Model, network: Network, inputs: list[Tensor]) -> str:
    text = Reading(model).config(*inputs)
    if network.layers > 1:
        text = (
            f"[np.ar_dnp] {{ layers: {network.layers} "
            f"max_noise_variance: {MAX_NOISE_VARIANCE} base {{ {text} }} }}"
        )
    return text


def draw_points(network: Network, count: int) -> Points:
    x = [
        torch.empty(BATCH, count, dtype=torch.float64).uniform_(*bounds)
        for bounds in RANGES[network.dimensions]
    ]
    return torch.stack(x, dim=1), torch.randn(BATCH, 1, count, dtype=torch.float64)


def predict(
    model: nps.Model, context: Points, x: Tensor, chain: list[Tensor]
) -> dict[str, Tensor]:
    """Each level's distribution. Only an AR DNP keeps the axis of levels."""
    levels = [
        model(*level_query(context, x, f, chain[f + 1 :])) for f in range(len(chain))
    ]
    outputs = {
        "mean": [level.mean[0][:, 0] for level in levels],
        "covariance": [lab.dense(level.vectorised_normal.var) for level in levels],
        "log_density": [
            level.logpdf(nps.Aggregate(y))
            for level, y in zip(levels, chain, strict=True)
        ],
    }
    return {name: torch.stack(value).squeeze(0) for name, value in outputs.items()}


def least_effect(
    model: nps.Model, context: Points, x: Tensor, chain: list[Tensor]
) -> float:
    """How far the mean moves when the tensor that matters least is halved."""
    mean = predict(model, context, x, chain)["mean"]
    effects = []
    for tensor in [context[1], *chain[1:], *model.parameters()]:
        original = tensor.clone()
        tensor *= 0.5
        moved = predict(model, context, x, chain)["mean"]
        effects.append(float((moved - mean).abs().max()))
        tensor.copy_(original)
    return min(effects)


def write_fixture(name: str, network: Network) -> None:
    torch.manual_seed(0)
    model = network.build()
    randomise(model, network)
    model.double()
    context, targets = draw_points(network, CONTEXT_SIZE), draw_points(network, TARGETS)
    x, y = targets
    chain = noised(y, network.layers)

    effect = least_effect(model, context, x, chain)
    assert effect > 1e-3, f"Part of {name} hardly matters: {effect:.1e}."

    tensors = export_weights(model, network) | predict(model, context, x, chain)
    for role, (inputs, values) in [("context", context), ("targets", targets)]:
        tensors[f"{role}.x"] = inputs.mT
        tensors[f"{role}.y"] = values[:, 0]
    if network.layers > 1:
        tensors["chain"] = torch.cat(chain, dim=1)
    path = FOLDER / f"reference_{name}.safetensors"
    save_file(
        {key: value.contiguous() for key, value in tensors.items()},
        path,
        metadata={"model": config(model, network, [context[0], x])},
    )
    print(f"{path.name}: least effect {effect:.1e}")


def main() -> None:
    lab.epsilon = 0  # The jitter that it adds before a Cholesky factorisation.
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)  # A fixed order of summation.
    for name, network in NETWORKS.items():
        write_fixture(name, network)


if __name__ == "__main__":
    main()
