"""Reads a PyTorch ConvCNP or ConvGNP of the library neuralprocesses in our terms."""

from typing import Any

import numpy as np

from ardnp._data import Array


def parts(module: Any, kind: str) -> list[Any]:
    return [part for part in module.modules() if type(part).__name__ == kind]


def to_numpy(tensor: Any) -> Array:
    return np.asarray(tensor.detach().cpu().double().numpy())


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"cannot import this model: it must {what}")


class Reading:
    """The sizes and weights of a model from `construct_convgnp`."""

    def __init__(self, model: Any) -> None:
        _require(hasattr(model, "modules"), "come from neuralprocesses.torch")
        unets = parts(model, "UNet")
        _require(len(unets) == 1, "have one U-Net, and no latent variable")
        _require(not parts(model, "MLP"), "have no dim_aux_t")
        _require(not parts(model, "Transform"), "have no transform")
        self._model, (unet,) = model, unets

        _require(len(set(unet.kernels)) == 1, "have equal unet_kernels")
        _require(set(unet.strides) == {2}, "have unet_strides of 2")
        _require(unet.dim <= 2, "have one or two input dimensions")
        low_rank = parts(model, "LowRankGaussianLikelihood")
        diagonal = parts(model, "HeterogeneousGaussianLikelihood")
        _require(low_rank or diagonal, 'have the likelihood "het" or "lowrank"')

        down, up = unet.before_turn_layers, unet.after_turn_layers
        pooled = [type(block).__name__ == "Sequential" for block in down]
        _require(
            pooled == sorted(pooled, reverse=True), "pool in its first layers only"
        )
        blocks = [b[0] if pools else b for b, pools in zip(down, pooled, strict=True)]
        # The layers that have a weight and a bias, by our names, in running order.
        self.layers: dict[str, Any] = {
            f"unet.{i}": block for i, block in enumerate([*blocks, *reversed(up)])
        }
        self.layers["final"] = unet.final_linear
        for linear in parts(model, "Linear"):
            if hasattr(linear, "weight"):
                self.layers["linear"] = linear
        _require(
            all(hasattr(layer, "weight") for layer in self.layers.values()),
            'have the conv_arch "unet", without unet_resize_convs',
        )

        channels = {block.out_channels for block in blocks}
        _require(len(channels) == 1, "have equal unet_channels")

        self.input_dims: int = unet.dim
        self.rank: int = low_rank[0].rank if low_rank else 0
        self.outputs = len([*self.layers.values()][-1].bias) // (2 + self.rank)
        self.context_sets = len(parts(model.encoder, "SetConv"))
        # Autoregression adds one value at a time, so no two may share a density.
        _require(
            blocks[0].in_channels == 2 * self.context_sets >= 2 * self.outputs,
            "have a context set of its own for each value, as with dim_yc=(1, 1)",
        )
        self._network = (
            f"points_per_unit: {model.encoder.disc.points_per_unit} "
            f"levels: {len(down)} channels: {channels.pop()} "
            f"kernel: {unet.kernels[0]} pooled_levels: {sum(pooled)}"
        )

    def config(self, *inputs: Any) -> str:
        """Our text proto, on the grid that the model takes for these tensors."""
        disc = self._model.encoder.disc
        grid, text = disc(*inputs), self._network
        for axis in grid if isinstance(grid, tuple) else [grid]:
            first = round(axis[0, 0, 0].item() * disc.points_per_unit)
            lower, upper = np.array([first, first + axis.shape[-1]]) * disc.resolution
            text += f" domain {{ lower: {lower} upper: {upper} }}"
        if not self.rank:
            return f"[np.conv_cnp] {{ network {{ {text} }} }}"
        return f"[np.conv_gnp] {{ rank: {self.rank} waves: 0 network {{ {text} }} }}"

    def weights(self) -> dict[str, Array]:
        weights = {
            f"{name}.log_scale": np.array(
                [
                    set_conv.log_scale.item()
                    for set_conv in parts(getattr(self._model, name), "SetConv")
                ]
            )
            for name in ["encoder", "decoder"]
        }
        last = [*self.layers][-1]
        for name, layer in self.layers.items():
            weight = taps_in_out(layer)
            if not name.startswith("unet"):
                weight = weight.squeeze(0)
            columns = self._head_columns() if name == last else slice(None)
            weights[f"{name}.weight"] = weight[..., columns]
            weights[f"{name}.bias"] = to_numpy(layer.bias)[columns]
        return weights

    def _head_columns(self) -> list[int]:
        """For each of our head's columns, the library's column.

        Its rows are the mean, the factor's columns and the variance, each with one
        entry for every output. Ours go output by output, with the variance second.
        """
        rows = [0, self.rank + 1, *range(1, self.rank + 1)]
        return [row * self.outputs + o for o in range(self.outputs) for row in rows]


def taps_in_out(layer: Any) -> Array:
    """A layer's weight as [tap, in, out]."""
    weight = to_numpy(layer.weight).reshape(*layer.weight.shape[:2], -1)
    transposed = getattr(layer, "transposed", False)
    return weight.transpose((2, 0, 1) if transposed else (2, 1, 0))
