"""Times //tools:speed and our Python module on the same work, in turns.

Usage: tools/reference/run compare_python.py
"""

import argparse
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import ardnp
import numpy as np
from ardnp._data import Array
from compare_speed import CONTEXT_SIZE, SHARED_FLAGS, TARGETS, Work, our_rate, rate

OPTIONS = argparse.Namespace(
    **SHARED_FLAGS, binary=None, device="cpu", seconds=2, trained=False, bfloat16=False
)
RUNS = 5
SAWTOOTH = "[np.sawtooth] {}"
CONV_CNP = "[np.conv_cnp] {}"
AR_DNP = "[np.ar_dnp] { base { [np.conv_gnp] {} } }"
random = np.random.default_rng(0)


def waves(count: int, *tasks: int, dims: int = 1) -> tuple[Array, Array]:
    x = random.uniform(-2, 2, (*tasks, count, dims))
    return x, 3 * x[..., 0] % 1


def generated() -> Iterator[tuple[Array, Array]]:
    while True:
        yield waves(CONTEXT_SIZE + TARGETS)


def fresh(model: str, data: str = SAWTOOTH) -> ardnp.Model:
    untrained = "tasks: 1 validation_tasks: 1 learning_rate: 1e-12"
    return ardnp.train(data, model, training=untrained)


def counted(units: int, call: Callable[[], object]) -> Work:
    def work() -> int:
        call()
        return units

    return work


def train(model: str, data: str | Iterator[tuple[Array, Array]]) -> Work:
    """A whole call, with its set-up, of about as many tasks as C++ has time for."""
    tasks = 8000
    call = partial(
        ardnp.train,
        data,
        model,
        sizes=f"min_context: {CONTEXT_SIZE} max_context: {CONTEXT_SIZE}",
        training=f"tasks: {tasks} decay_fraction: 0 validations: 1 validation_tasks: 1",
        deployment="[np.direct] {}" if model == CONV_CNP else "",
    )
    return counted(tasks, call)


def benchmarks() -> Iterator[tuple[str, str, Work]]:
    yield "train_conv_cnp", "", train(CONV_CNP, SAWTOOTH)
    yield "train_conv_cnp", ", from a generator", train(CONV_CNP, generated())
    yield "train_ar_dnp", "", train(AR_DNP, SAWTOOTH)

    model, context, targets = fresh(CONV_CNP), waves(CONTEXT_SIZE), waves(TARGETS)
    predict = partial(model.predict, context, targets[0], quantiles=False)
    yield "predict_one", "", counted(1, predict)
    chains = "[np.denoising] { model_chains: 256 noising_chains: 0 }"
    score = partial(fresh(AR_DNP).log_likelihood, context, targets, deployment=chains)
    yield "dnp_samples", "", counted(256, score)
    score = partial(model.log_likelihood, waves(CONTEXT_SIZE, 16), waves(TARGETS, 16))
    yield "ar_score_1d", "", counted(16 * TARGETS, score)
    sample = partial(model.sample, context, waves(500)[0], 16)
    yield "ar_sample_1d", "", counted(16 * 500, sample)

    model = fresh(
        "[np.conv_cnp] { network { points_per_unit: 32 levels: 5 } }",
        "[np.sawtooth] { layout { input_dims: 2 } }",
    )
    sample = partial(
        model.sample, waves(CONTEXT_SIZE, dims=2), waves(100, dims=2)[0], 4
    )
    yield "ar_sample_2d", "", counted(4 * 100, sample)


def main() -> None:
    print("| Benchmark | C++ | Python | Ratio |\n|---|--:|--:|--:|")
    for name, remark, work in benchmarks():
        runs = [
            (our_rate(name, OPTIONS), rate(work, OPTIONS.seconds)) for _ in range(RUNS)
        ]
        cpp, python = map(statistics.median, zip(*runs, strict=True))
        row = f"| `{name}`{remark} | {cpp:,.0f} | {python:,.0f} | {python / cpp:.2f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
