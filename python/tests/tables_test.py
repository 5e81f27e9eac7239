"""Fits to tables, and their answers in each form of data."""

import json
import pickle
from pathlib import Path

import ardnp
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

COLUMNS = {"task": "year", "inputs": "month", "outputs": "temperature"}
SUMMARIES = ["mean", "sd", "q025", "q500", "q975"]
PREDICT = (
    "ardnp-predict --model=cli/model.safetensors --context=examples/known.csv "
    "--targets=examples/asked.csv --output=cli.csv "
)


def read(path):
    return pd.read_csv(path, float_precision="round_trip")


@pytest.fixture(scope="module")
def model(shell):
    shell(
        "ardnp-fit --data=examples/el_nino.csv --task=year --inputs=month "
        "--outputs=temperature --output_dir=cli --steps=40 --threads=1 --seed=3"
    )
    table = read("examples/el_nino.csv")
    return ardnp.fit(table, **COLUMNS, steps=40, threads=1, seed=3)


@pytest.fixture
def known():
    return read("examples/known.csv")


@pytest.fixture
def asked():
    return read("examples/asked.csv")


def test_a_fit_scores_as_the_commands_does(model):
    theirs = json.loads(Path("cli/results.json").read_text())
    assert model.report.results["kept"] == theirs["kept"]
    assert model.report.scores["log_likelihood"].to_dict() == {
        result["name"]: result["log_likelihood"] for result in theirs["results"]
    }


def test_answers_equal_the_commands(model, known, asked, shell):
    printed = shell(PREDICT + "--samples=2 --seed=5")
    ours = model.sample(known, model.predict(known, asked), 2, seed=5)
    pd.testing.assert_frame_equal(ours, read("cli.csv"), rtol=1e-6)
    score = model.log_likelihood(known, asked, seed=5)
    assert printed == f"log_likelihood: {score:.6f}\n"


def test_suggestions_equal_the_commands(model, known, asked, shell):
    shell(PREDICT + "--suggest=2")
    ours = model.suggest(known, asked, 2)
    assert_array_equal(ours["month"], asked.loc[ours.index, "month"])
    pd.testing.assert_frame_equal(
        ours.reset_index(drop=True), read("cli.csv"), rtol=1e-6, check_dtype=False
    )


def test_a_frame_keeps_its_index_types_and_order(model, known, asked):
    expected = model.predict(known, asked)["temperature_mean"]
    odd = asked.rename(columns={"month": "Month"}).astype({"year": "category"})
    odd = odd.assign(note=[object()] * len(odd)).set_index("Month")[::-1]
    before = odd.copy()
    found = model.predict(known.astype(str), odd)
    pd.testing.assert_frame_equal(odd, before)
    pd.testing.assert_frame_equal(found[odd.columns], odd)
    assert_allclose(found["temperature_mean"], expected[::-1], rtol=1e-6)


@pytest.mark.parametrize(
    "kind", [">f8", "Float64", "float32", "int8[pyarrow]", "Sparse[float]"]
)
def test_numbers_mean_the_same_in_any_type(model, known, asked, kind):
    found = model.predict(known, asked.astype({"month": kind}))["temperature_sd"]
    assert_array_equal(found, model.predict(known, asked)["temperature_sd"])


def test_a_repeated_index_adds_no_rows(model, known, asked):
    found = model.predict(known, asked.set_axis([0] * len(asked)))
    assert_array_equal(found.to_numpy(), model.predict(known, asked).to_numpy())


def test_arrays_agree_with_frames(model, known, asked):
    expected = model.predict(known, asked)
    found = model.predict((known["month"], known["temperature"]), asked["month"])
    assert list(found) == SUMMARIES
    for name, values in found.items():
        assert_array_equal(values, expected[f"temperature_{name}"])


def test_many_targets_get_what_few_do(model):
    context, months = ([1, 3], [24, 26]), np.linspace(1, 12, 9000)
    many = model.predict(context, months)
    for name, few in model.predict(context, months[::100]).items():
        assert_allclose(many[name][::100], few, rtol=1e-5)


def test_missing_values_are_left_out(model):
    expected = model.predict(([1, 3], [24, 26]), [4.0])["mean"]
    for y in ([24, np.nan, 26], np.ma.masked_equal([24, -999, 26], -999)):
        assert_array_equal(model.predict(([1, 2, 3], y), [4.0])["mean"], expected)


def test_a_grid_keeps_its_coordinates(model):
    table = read("examples/el_nino.csv").query("year >= 2007")
    grid = table.set_index(["year", "month"]).to_xarray().transpose("month", "year")
    grid["month"].attrs["units"] = "month of the year"
    context, targets = grid.sel(month=[1, 2, 3]), grid.sel(month=[9, 5])
    found = model.predict(context, targets)
    xr.testing.assert_identical(found[["temperature"]], targets)
    rows = model.predict(table.query("month <= 3"), table).set_index(["year", "month"])
    expected = rows.to_xarray()["temperature_sd"].sel(month=[9, 5]).T
    xr.testing.assert_allclose(found["temperature_sd"], expected)

    samples = model.sample(context["temperature"], targets.coords.to_dataset(), 3)
    assert samples["temperature_sample"].sizes == {"sample": 3, "year": 3, "month": 2}
    site = model.suggest(context, targets)
    assert (
        site["month"].item()
        == model.suggest(context.to_dataframe(), targets.to_dataframe())
        .index.get_level_values("month")
        .item()
    )


def test_dates_mean_the_same_in_any_type():
    days = pd.date_range("2020-01-01", periods=200, freq="6h")
    table = pd.DataFrame({"t": days, "y": np.sin(np.arange(200) / 5)})
    model = ardnp.fit(table, inputs="t", outputs="y", steps=20, only="gp")
    context, targets = table[:50], table[50:55]
    expected = model.predict(context, targets)["y_mean"]
    for t in [
        targets["t"].astype("datetime64[s]"),
        targets["t"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        targets["t"].astype(str),
    ]:
        assert_array_equal(model.predict(context, t.to_frame())["y_mean"], expected)


def test_a_model_survives_saving_and_pickling(model, known, asked):
    model.save("saved.safetensors")
    for copy in [ardnp.load("saved.safetensors"), pickle.loads(pickle.dumps(model))]:
        assert copy.inputs == ("month",)
        assert copy.predict(known, asked).equals(model.predict(known, asked))


def test_faults_are_ordinary_exceptions(model, known, asked):
    with pytest.raises(ValueError, match=r"<targets>.*'month'.*year"):
        model.predict(known, asked.drop(columns="month"))
    with pytest.raises(ValueError, match=r"<context>.*row 2.*warm"):
        model.predict(known[:2].assign(temperature=["1", "warm"]), asked)
    with pytest.raises(ValueError, match="already has"):
        model.predict(known, model.predict(known, asked))
    with pytest.raises(ValueError, match=r"y has the shape \(1\)"):
        model.predict(([1, 2], [24]), [3])
    with pytest.raises(ValueError, match="no value of temperature"):
        model.log_likelihood(known, asked.drop(columns="temperature"))
    with pytest.raises(TypeError, match="real numbers"):
        model.predict(None, np.array(["2020"], dtype="datetime64[Y]"))
    with pytest.raises(ValueError, match=r"seed .* not -1"):
        model.sample(known, asked, seed=-1)
    with pytest.raises(FileNotFoundError):
        ardnp.load("absent.safetensors")
    with pytest.raises(ValueError, match="rain"):
        ardnp.fit(known, **COLUMNS, values="rain")
    with pytest.raises(TypeError, match="needs data, inputs and outputs"):
        ardnp.fit(known, inputs="month")
    with pytest.warns(UserWarning, match="no context for 1 of 1 tasks"):
        model.predict(known, asked.assign(year=1900))
