"""Our models, built from the reference library's parts."""

from dataclasses import dataclass

import neuralprocesses.torch as nps
import torch
from torch import Tensor

# The thesis's noising process for the sawtooth.
LAYERS = 4
MAX_NOISE_VARIANCE = 0.02
BETA = 0.085257

# Inputs [batch, dimension, point] and values [batch, 1, point].
Points = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Network:
    """A ConvCNP if the rank is 0, else a ConvGNP; an AR DNP if it has layers."""

    channels: int
    rank: int = 0
    layers: int = 1
    dimensions: int = 1
    points_per_unit: int = 64
    levels: int = 6
    kernel: int = 5

    def build(self) -> nps.Model:
        return nps.construct_convgnp(
            dim_x=self.dimensions,
            dim_yc=(1,) * self.layers,
            dim_yt=self.layers,
            points_per_unit=self.points_per_unit,
            unet_channels=(self.channels,) * self.levels,
            unet_kernels=self.kernel,
            likelihood="lowrank" if self.rank else "het",
            num_basis_functions=self.rank,
        )


def noised(y: Tensor, layers: int) -> list[Tensor]:
    """One chain of the noising process, starting with y itself."""
    chain = [y]
    for _ in range(layers - 1):
        chain.append((1 - BETA) ** 0.5 * chain[-1] + BETA * torch.randn_like(y))
    return chain


def level_query(
    context: Points, x: Tensor, level: int, noisier: list[Tensor]
) -> tuple[list[Points], nps.AggregateInput]:
    """The model's arguments for one level at x, given the levels above it."""
    hidden = (x[..., :0], x[:, :1, :0])
    sets = [context, *[hidden] * level, *[(x, y) for y in noisier]]
    return sets, nps.AggregateInput((x, level))
