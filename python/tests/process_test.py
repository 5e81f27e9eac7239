"""The module beside other threads, signals and torch."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import ardnp
import numpy as np
import pytest

X = np.linspace(-2, 2, 500)


@pytest.fixture(scope="module")
def model():
    return ardnp.load("sawtooth_ardnp.pbtxt", "conv_cnp")


def waves():
    while True:
        yield X[:50], np.sin(X[:50])


@pytest.mark.parametrize(
    "hours_of_work",
    [
        lambda model: model.sample(None, np.tile(X, 20), 10_000),
        lambda _: ardnp.train("[np.sawtooth] {}", training="tasks: 100000000"),
        lambda _: ardnp.train(waves(), training="tasks: 100000000"),
        lambda _: ardnp.evaluate("sawtooth_ardnp.pbtxt", override="test_tasks: 50000"),
    ],
)
def test_another_thread_runs_and_can_press_ctrl_c(model, hours_of_work):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    before = model.sample(None, X[:5])
    threading.Timer(1.5, signal.raise_signal, [signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        hours_of_work(model)
    assert time.monotonic() - start < 60
    assert np.array_equal(model.sample(None, X[:5]), before)


def test_threads_share_a_model(model):
    def sample(seed):
        return model.sample((X[seed::50], X[seed::50] % 1), X[:30], 2, seed=seed)

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(sample, range(20)))
    assert np.array_equal(found, [sample(seed) for seed in range(20)])


@pytest.mark.parametrize("modules", ["ardnp, torch", "torch, ardnp"])
def test_torch_and_its_settings_change_nothing(modules):
    script = f"""
import {modules}

def work():
    budget = "tasks: 32 validation_tasks: 8"
    model = ardnp.train("[np.sawtooth] {{}}", training=budget, threads=1)
    return model.predict(([0.0], [0.5]), [0.1])["mean"].item()

expected = work()
torch.set_default_dtype(torch.float64)
torch.set_num_threads(3)
for mode in [torch.no_grad(), torch.inference_mode(), torch.autocast("cpu")]:
    with mode:
        assert work() == expected, mode
assert torch.ones(1).dtype == torch.float64 and torch.get_num_threads() == 3
x = torch.ones(1, requires_grad=True)
(x * x).backward()
assert x.grad == 2
"""
    subprocess.run([sys.executable, "-c", script], check=True)
