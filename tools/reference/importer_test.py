"""Imported models against the library that trained them.

Usage: tools/reference/run -m pytest tools/reference/importer_test.py
"""

import re
from pathlib import Path

import ardnp
import neuralprocesses.torch as nps
import numpy as np
import pytest
import torch
from make_fixtures import randomise
from networks import Network
from numpy.testing import assert_allclose

SMALL = {"points_per_unit": 16, "unet_channels": (8,) * 3, "num_basis_functions": 4}


def build(**options):
    torch.manual_seed(0)
    model = nps.construct_convgnp(**SMALL | options)
    with torch.no_grad():
        dimensions = options.get("dim_x", 1)
        randomise(model, Network(8, dimensions=dimensions, points_per_unit=16))
    return model


@pytest.mark.parametrize("likelihood", ["het", "lowrank"])
@pytest.mark.parametrize(
    ("dims", "outputs", "sets"), [(1, 1, 1), (2, 1, 1), (1, 2, 2), (2, 2, 3)]
)
def test_densities_agree(likelihood, dims, outputs, sets, tmp_path):
    theirs = build(
        likelihood=likelihood, dim_x=dims, dim_yt=outputs, dim_yc=(1,) * sets
    )
    domain = np.array([(-1, 1.3), (2, 2.7)])[:dims]
    ardnp.from_neuralprocesses(theirs, domain).save(tmp_path / "model")
    ours = ardnp.load(tmp_path / "model")

    random = np.random.default_rng(1)
    x, at = (random.uniform(*domain.T, size=(n, dims)) for n in (7, 9))
    x[:2] = domain.T
    y, truth = random.normal(size=(7, sets)), random.normal(size=(9, outputs))

    def tensor(points):
        return torch.tensor(points.T[None], dtype=torch.float32)

    prediction = theirs([(tensor(x), tensor(v[:, None])) for v in y.T], tensor(at))
    score = ours.log_likelihood((x, y), (at, truth), deployment="[np.direct] {}")
    expected = prediction.logpdf(tensor(truth)).item() / truth.size
    assert score == pytest.approx(expected, rel=1e-3)


def test_autoregression_agrees():
    theirs = build(likelihood="het")
    x, y = torch.tensor([[[-1.0, 1.0]]]), torch.tensor([[[0.5, -0.2]]])
    at, truth = torch.rand(2, 1, 1, 6)
    expected = nps.ar_loglik(theirs, x, y, at, truth, order="given", normalise=True)
    score = ardnp.from_neuralprocesses(theirs, (-1, 1)).log_likelihood(
        (x[0, 0], y[0, 0]),
        (at[0, 0], truth[0, 0]),
        deployment="[np.autoregressive] { order: GIVEN }",
    )
    assert_allclose(score, expected.item(), rtol=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dim_lv": 2}, "latent"),
        ({"dim_y": 2}, "context set of its own"),
        ({"dim_aux_t": 1}, "dim_aux_t"),
        ({"transform": "positive"}, "transform"),
        ({"unet_channels": (8, 16)}, "equal unet_channels"),
        ({"unet_resize_convs": True}, "unet_resize_convs"),
        ({"conv_arch": "unet-res"}, "conv_arch"),
        ({"conv_arch": "unet-sep"}, "conv_arch"),
        ({"likelihood": "spikes-beta"}, "likelihood"),
        ({"unet_activations": torch.nn.Tanh()}, "would differ"),
        ({"divide_by_density": False}, "would differ"),
    ],
)
def test_other_architectures_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        ardnp.from_neuralprocesses(nps.construct_convgnp(**SMALL | options), (-1, 1))


def test_inputs_outside_the_domain_are_refused():
    with pytest.raises(ValueError, match="domain"):
        ardnp.from_neuralprocesses(build(), (-1, 1)).predict(None, [3.0])


def test_the_manuals_example():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    (code,) = re.findall(r"```python\n(import neuralprocesses.*?)```", page, re.S)
    names = {"ardnp": ardnp, "np": np}
    exec(code, names)
    assert names["samples"].shape == (16, 500)
