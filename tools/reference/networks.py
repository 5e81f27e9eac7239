"""Our models, built from the reference library's parts."""

from dataclasses import dataclass
from typing import Literal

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
    """A CNP if the rank is 0, else a GNP; an AR DNP if it has layers."""

    channels: int
    rank: int = 0
    layers: int = 1
    dimensions: int = 1
    points_per_unit: int = 64
    levels: int = 6
    kernel: int = 5
    latent_channels: int = 0
    encoder: Literal["convolution", "full", "deep_set", "attention"] = "convolution"

    def build(self) -> nps.Model:
        unet = {
            "points_per_unit": self.points_per_unit,
            "unet_channels": (self.channels,) * self.levels,
            "unet_kernels": self.kernel,
        }
        head = {
            "likelihood": "lowrank" if self.rank else "het",
            "num_basis_functions": self.rank,
            "dim_lv": self.latent_channels,
        }
        if self.encoder == "full":
            return nps.construct_fullconvgnp(**unet)
        if self.encoder != "convolution":
            attention = self.encoder == "attention"
            return nps.construct_gnp(width=256, attention=attention, **head)
        return nps.construct_convgnp(
            dim_x=self.dimensions,
            dim_yc=(1,) * self.layers,
            dim_yt=self.layers,
            **unet,
            **head,
        )


def draws(network: Network) -> dict[str, int]:
    """The arguments that give a latent model its 20 draws."""
    return {"num_samples": 20} if network.latent_channels else {}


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
