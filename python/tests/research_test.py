"""Configs, shipped models, and training on generators."""

import itertools
import json
from pathlib import Path

import ardnp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SMALL = "[np.conv_cnp] { network { points_per_unit: 8 levels: 3 channels: 16 } }"


def lines(outputs=1):
    """Functions that are constant, at a level that the context gives away."""
    random = np.random.default_rng(0)
    while True:
        level = random.normal(size=outputs)
        yield random.uniform(-1, 1, 40), level + 0.1 * random.normal(size=(40, outputs))


def test_a_config_scores_as_in_the_command(shell):
    shell(
        "ardnp-eval --config=gp_ardnp.pbtxt --only=ar_conv_cnp,exact_gp "
        "--override='test_tasks: 5' --output_dir=cli"
    )
    only = ["ar_conv_cnp", "exact_gp"]
    ours = ardnp.evaluate("gp_ardnp.pbtxt", only=only, override="test_tasks: 5")
    theirs = json.loads(Path("cli/results.json").read_text())["results"]
    assert [result["by_task"] for result in ours.results["results"]] == [
        result["by_task"] for result in theirs
    ]
    assert Path("out/gp_ardnp/report.html").read_text() == ours.html


def test_the_exact_gp_gives_the_closed_form():
    model = ardnp.train("[np.gp] {}", "[np.exact_gp] { noise_variance: 0.05 }")
    x, y, at = np.array([0.0, 0.3]), np.array([1.0, -0.5]), np.array([0.1, 0.2, 1.0])
    both = np.concatenate([x, at])
    k = np.exp(-0.5 * ((both[:, None] - both) / 0.25) ** 2) + 0.05 * np.eye(5)
    weights = np.linalg.solve(k[:2, :2], k[:2, 2:]).T
    mean, covariance = weights @ y, k[2:, 2:] - weights @ k[:2, 2:]
    found = model.predict((x, y), at)
    assert_allclose(found["mean"], mean, atol=1e-6)
    assert_allclose(found["sd"] ** 2, np.diag(covariance), atol=1e-6)
    assert_allclose(np.cov(model.sample((x, y), at, 5000).T), covariance, atol=0.06)
    expected = -0.5 * np.linalg.slogdet(2 * np.pi * covariance)[1] / 3
    assert model.log_likelihood((x, y), (at, mean)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["conv_cnp", "ar_dnp"])
def test_a_shipped_model_continues_a_sawtooth(name):
    model = ardnp.load("sawtooth_ardnp.pbtxt", name)
    x, at = np.random.default_rng(0).uniform(-2, 2, 30), np.array([0.1, 0.5, -1.2])
    found = model.predict((x, 3 * x % 1), at)
    assert_allclose(found["q500"], 3 * at % 1, atol=0.03)


def test_tasks_of_a_batch_do_not_mix():
    model = ardnp.load("sawtooth_ardnp.pbtxt", "conv_cnp")
    x, y, at = np.random.default_rng(0).uniform(size=(3, 12, 5, 1))
    found = model.predict((x, y), at)["mean"]
    assert found.shape == (12, 5)
    assert_array_equal(found[11], model.predict((x[11], y[11]), at[11])["mean"])
    assert model.sample((x, y), at, 2).shape == (2, 12, 5)


def test_a_generator_teaches_each_output():
    model = ardnp.train(lines(outputs=2), SMALL, training="tasks: 32000")
    x = np.linspace(-1, 1, 10)
    found = model.predict((x, np.tile([0.8, -0.5], (10, 1))), [0.0])
    assert_allclose(found["mean"], [[0.8, -0.5]], atol=0.1)
    assert_allclose(found["sd"], 0.11, atol=0.04)


def test_tasks_that_are_already_cut_stay_so():
    tasks = itertools.repeat(([0.0], [5.0], [0.5], [-1.0]))
    model = ardnp.train(tasks, SMALL, training="tasks: 3200")
    assert_allclose(model.predict(([0.0], [5.0]), [0.5])["mean"], -1, atol=0.05)


def test_a_generators_faults_reach_the_caller():
    def broken():
        yield from itertools.islice(lines(), 700)
        raise ZeroDivisionError

    for tasks, error, cause in [
        (broken(), ZeroDivisionError, None),
        (itertools.islice(lines(), 700), ValueError, "ran out"),
        (itertools.repeat(([0, 1], [0, np.inf])), ValueError, "not finite"),
        (itertools.repeat(([0, 1], [0])), ValueError, "y has the shape"),
        (itertools.repeat(3), TypeError, "a task must be"),
    ]:
        with pytest.raises(error, match=cause):
            ardnp.train(tasks, SMALL)


def test_a_fit_learns_from_a_simulator():
    table = pd.concat(
        pd.DataFrame({"run": run, "x": x, "y": y[:, 0]})
        for run, (x, y) in zip(range(12), lines(), strict=False)
    )
    columns = {"task": "run", "inputs": "x", "outputs": "y"}
    model = ardnp.fit(
        table, **columns, simulator=lines(), steps=300, only="simulated_network"
    )
    scores = model.report.scores["log_likelihood"]
    assert scores["simulated_network"] > scores["constant"] + 1
