"""Times //tools:speed and the Python reference on the same work.

Usage: tools/reference/run compare_speed.py [--only=NAME,...]

The two take turns, so that a change in the machine's load falls on both, and
each rate is the median of the runs.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import lab
import neuralprocesses.torch as nps
import torch
from networks import LAYERS, Network, Points, draws, level_query, noised

ROOT = Path(__file__).resolve().parents[2]
BAZEL_RUN = (str(ROOT / "bazel"), "run", "//tools:speed", "--")
CONTEXT_SIZE, TARGETS, RANK = 15, 50, 64

# The flags that //tools:speed takes too, with their defaults.
SHARED_FLAGS = {"threads": 2, "channels": 64, "kernel": 5, "batch": 16}
OUR_SWITCHES = ("trained", "bfloat16")

# Does some work and returns how many units it was.
Work = Callable[[], int]


def draw_points(batch: int, count: int, dimensions: int = 1) -> Points:
    return 4 * torch.rand(batch, dimensions, count) - 2, torch.rand(batch, 1, count)


def rate(work: Work, seconds: float) -> float:
    """Units a second, over as many whole calls as fill the time."""
    start, units = time.perf_counter(), 0
    while True:
        units += work()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        elapsed = time.perf_counter() - start
        if elapsed >= seconds:
            return units / elapsed


def warm(work: Work) -> Work:
    rate(work, seconds=0.3)
    return work


def train(network: Network, batch: int) -> Work:
    """Adam steps. Each step of an AR DNP trains one level, as in the thesis."""
    model = network.build()
    optimiser = torch.optim.Adam(model.parameters(), lr=3e-4)
    levels = itertools.cycle(range(network.layers))

    @torch.enable_grad()
    def step() -> int:
        context, (x, y) = draw_points(batch, CONTEXT_SIZE), draw_points(batch, TARGETS)
        if network.layers == 1:
            task = ([context], x, y)
        else:
            level, chain = next(levels), noised(y, network.layers)
            query = level_query(context, x, level, chain[level + 1 :])
            task = (*query, nps.Aggregate(chain[level]))
        loss = -nps.loglik(model, *task, normalise=True, **draws(network)).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return batch

    return warm(step)


def train_ar_dnp(network: Network, batch: int) -> Work:
    return train(replace(network, rank=RANK, layers=LAYERS), batch)


def predict_one(network: Network, _batch: int) -> Work:
    model = network.build()
    context, (x, _) = draw_points(1, CONTEXT_SIZE), draw_points(1, TARGETS)

    def predict() -> int:
        model(*context, x, **draws(network))
        return 1

    return warm(predict)


def dnp_samples(network: Network, _batch: int) -> Work:
    """Chains for one task, and the density of its targets given each chain."""
    model = replace(network, rank=RANK, layers=LAYERS).build()
    context, targets = draw_points(1, CONTEXT_SIZE), draw_points(1, TARGETS)
    # The noisiest level depends on the context alone, so all chains share it.
    noisiest = model(*level_query(context, targets[0], LAYERS - 1, []))

    def chains(count: int) -> int:
        xc, yc, x, y = (part.expand(count, -1, -1) for part in (*context, *targets))
        noisier = [noisiest.sample(count)[0][:, 0]]
        for level in range(LAYERS - 2, 0, -1):
            prediction = model(*level_query((xc, yc), x, level, noisier))
            noisier.insert(0, prediction.sample()[0])
        model(*level_query((xc, yc), x, 0, noisier)).logpdf(nps.Aggregate(y))
        return count

    sizes = [partial(chains, count) for count in (8, 16, 32, 64, 128, 256)]
    return max(sizes, key=lambda work: rate(warm(work), seconds=0.5))


def ar_score_1d(network: Network, batch: int) -> Work:
    model = network.build()

    def score(targets: int) -> int:
        context = draw_points(batch, CONTEXT_SIZE)
        nps.ar_loglik(model, *context, *draw_points(batch, targets), order="given")
        return batch * targets

    warm(partial(score, 3))
    return partial(score, TARGETS)


def ar_sample(network: Network, samples: int, targets: int) -> Work:
    """One pass for each target: `ar_predict` would add passes and statistics."""
    model = network.build()

    def sample(count: int) -> int:
        context = draw_points(1, CONTEXT_SIZE, network.dimensions)
        inputs, _ = draw_points(1, count, network.dimensions)
        xc, yc, inputs = (part.expand(samples, -1, -1) for part in (*context, inputs))
        for x in inputs.split(1, dim=-1):
            y = model(xc, yc, x).sample()
            xc, yc = torch.cat([xc, x], dim=-1), torch.cat([yc, y], dim=-1)
        return samples * count

    warm(partial(sample, 3))
    return partial(sample, targets)


def ar_sample_1d(network: Network, batch: int) -> Work:
    return ar_sample(network, batch, targets=500)


def ar_sample_2d(network: Network, batch: int) -> Work:
    network = replace(network, dimensions=2, points_per_unit=32, levels=5)
    return ar_sample(network, max(1, batch // 4), targets=100)


@dataclass(frozen=True)
class Benchmark:
    prepare: Callable[[Network, int], Work]
    unit: str
    goal: int
    changes: dict[str, Any] = field(default_factory=dict)


BENCHMARKS = {
    "train_conv_cnp": Benchmark(train, "tasks", 4),
    "train_ar_dnp": Benchmark(train_ar_dnp, "tasks", 5),
    "predict_one": Benchmark(predict_one, "calls", 10),
    "dnp_samples": Benchmark(dnp_samples, "chains", 7),
    "ar_score_1d": Benchmark(ar_score_1d, "points", 30),
    "ar_sample_1d": Benchmark(ar_sample_1d, "points", 50),
    "ar_sample_2d": Benchmark(ar_sample_2d, "points", 50),
}


FAMILIES: dict[str, dict[str, Any]] = {
    "cnp": {"encoder": "deep_set"},
    "gnp": {"encoder": "deep_set", "rank": RANK},
    "lnp": {"encoder": "deep_set", "latent_channels": 16},
    "acnp": {"encoder": "attention"},
    "agnp": {"encoder": "attention", "rank": RANK},
    "alnp": {"encoder": "attention", "latent_channels": 16},
    "conv_gnp": {"rank": RANK},
    "conv_lnp": {"latent_channels": 16},
    "full_conv_gnp": {"encoder": "full"},
}
FAMILY_BENCHMARKS = {
    f"family_{verb}_{family}": Benchmark(prepare, unit, 2, changes)
    for family, changes in FAMILIES.items()
    for verb, prepare, unit in [
        ("train", train, "tasks"),
        ("predict", predict_one, "calls"),
    ]
}
ALL = BENCHMARKS | FAMILY_BENCHMARKS


def warm_up(options: argparse.Namespace) -> float:
    """Seconds for each side, since a GPU plans each size of convolution once."""
    return 0 if options.device == "cpu" else 1


def our_rate(name: str, options: argparse.Namespace) -> float:
    command = [
        *([options.binary] if options.binary else BAZEL_RUN),
        f"--device={options.device}",
        f"--benchmark_min_warmup_time={warm_up(options)}",
        "--benchmark_format=json",
        f"--benchmark_filter=^{name}(/|$)",
        f"--benchmark_min_time={options.seconds}s",
        *(f"--{flag}={getattr(options, flag)}" for flag in SHARED_FLAGS),
        *(f"--{flag}" for flag in OUR_SWITCHES if getattr(options, flag)),
    ]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    results = []
    if run.returncode == 0 and run.stdout:
        results = json.loads(run.stdout)["benchmarks"]
    if len(results) != 1 or "items_per_second" not in results[0]:
        sys.exit(f"{run.stderr}{run.stdout}//tools:speed gave no rate for {name}.")
    return float(results[0]["items_per_second"])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Times //tools:speed and the Python reference on the same work.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--only", default=",".join(BENCHMARKS), help="benchmarks")
    parser.add_argument(
        "--families",
        dest="only",
        action="store_const",
        const=",".join(FAMILY_BENCHMARKS),
        help="times the other models instead",
    )
    for flag, default in SHARED_FLAGS.items():
        parser.add_argument(f"--{flag}", type=int, default=default, help="for both")
    for flag in OUR_SWITCHES:
        parser.add_argument(f"--{flag}", action="store_true", help="for //tools:speed")
    parser.add_argument("--device", default="cpu", help="or cuda, for both")
    parser.add_argument("--binary", help="a //tools:speed that is already built")
    parser.add_argument("--runs", type=int, default=3, help="turns for each side")
    parser.add_argument("--seconds", type=float, default=2, help="least time a run")
    options = parser.parse_args()
    options.only = options.only.split(",")
    for name in options.only:
        if name not in ALL:
            parser.error(f"no benchmark {name!r}; choose from {', '.join(ALL)}")
    for flag in [*SHARED_FLAGS, "runs", "seconds"]:
        if not getattr(options, flag) > 0:
            parser.error(f"--{flag} must be positive")
    if options.kernel % 2 == 0:
        parser.error("--kernel must be odd")
    return options


def main() -> None:
    options = parse_options()
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    if options.device != "cpu":
        lab.set_global_device(options.device)
        torch.set_default_device(options.device)
    network = Network(channels=options.channels, kernel=options.kernel)
    print("Building //tools:speed first, which can take minutes.", file=sys.stderr)
    print("| Name | Unit a second | Ours | Reference | Ratio | Goal |")
    print("|---|---|--:|--:|--:|--:|", flush=True)
    for name in options.only:
        benchmark = ALL[name]
        work = benchmark.prepare(replace(network, **benchmark.changes), options.batch)
        if warm_up(options):
            rate(work, warm_up(options))
        runs = [
            (our_rate(name, options), rate(work, options.seconds))
            for _ in range(options.runs)
        ]
        ours, theirs = map(statistics.median, zip(*runs, strict=True))
        print(
            f"| `{name}` | {benchmark.unit} | {ours:,.0f} | {theirs:,.0f} "
            f"| {ours / theirs:.1f}x | {benchmark.goal}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
