"""The chain in each of the machine's two states: with a core to itself, and with a shared one."""

import statistics
import time

import numpy as np

from tests.support.models import model
from tests.support.programs import BUILD

from .results import Results, Samples, native, saved_samples_us

PROCESSES, LEAST_ROUNDS, PATIENCE_SECONDS = 9, 100, 240
# Against the fastest untraced runs of any process.
FAST_BELOW, SLOW_ABOVE = 1.2, 1.5


def sample(*command: object) -> Samples:
    native(*command, model("add_chain"), 1000)
    return saved_samples_us()


def added_in_state(samples: Samples, state: str, fastest_us: float) -> dict[str, float] | None:
    """A round is judged by its neighbours' untraced runs, so that its own are not selected."""
    untraced = samples["none"]
    around = np.stack([np.roll(untraced, 1), np.roll(untraced, -1)]) / fastest_us
    chosen = around.max(0) < FAST_BELOW if state == "fast" else around.min(0) > SLOW_ABOVE
    if chosen.sum() < LEAST_ROUNDS:
        return None
    base = float(np.median(untraced[chosen]))
    added = {name: float(np.median(values[chosen])) - base for name, values in samples.items()}
    means = {
        f"{name}, mean": float(np.mean((samples[name] - untraced)[chosen]))
        for name in ("etfast", "etdumpgen")
        if name in samples
    }
    return added | {"none": base} | means


def by_state(processes: dict[str, list[Samples]]) -> dict[tuple[str, str], list[dict[str, float]]]:
    everything = [one for of_kind in processes.values() for one in of_kind]
    fastest_us = min(np.percentile(one["none"], 5) for one in everything)
    return {
        (kind, state): [
            added for one in of_kind if (added := added_in_state(one, state, fastest_us))
        ]
        for kind, of_kind in processes.items()
        for state in ("fast", "slow")
    }


def add_targets(results: Results, state: str, own: list[dict], recorded: list[dict]) -> None:
    floor = [one["etfast"] / one["counter_only"] for one in own]
    results.add_median(f"Against bare counter reads, {state} state", floor, "at most", 1.25)
    means = [one["etdumpgen, mean"] / one["etfast, mean"] for one in own]
    figure = f"By the mean, times less than ETDumpGen, {state} state"
    results.add_median(figure, means, "at least", 12)
    kernels = [one["etdumpgen"] / one["etfast_kernels"] for one in own]
    figure = f"At --detail kernels, times less than ETDumpGen, {state} state"
    results.add_median(figure, kernels, "at least", 20)
    if recorded:
        stock = statistics.median(one["etdumpgen"] for one in own)
        kernels = [stock / one["etdumpgen"] for one in recorded]
        results.add_median(f"The same under `record`, {state} state", kernels, "at least", 20)


def states(results: Results) -> None:
    """The state is not ours to choose, so processes are run until each has been seen enough."""
    commands = {
        "own": (BUILD / "bench_states",),
        "record": (BUILD / "etfast", "record", "--detail", "kernels", BUILD / "bench_unmodified"),
    }
    processes: dict[str, list[Samples]] = {kind: [] for kind in commands}
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        for kind, command in commands.items():
            processes[kind].append(sample(*command))
        found = by_state(processes)
        if min(map(len, found.values())) >= PROCESSES or time.monotonic() > deadline:
            break
    rows: list[dict[str, object]] = []
    for state in ("fast", "slow"):
        own, recorded = found["own", state], found["record", state]
        if not own:
            print(f"the {state} state: absent")
            continue
        medians = {name: statistics.median(one[name] for one in own) for name in own[0]}
        rows.append({"State": state, "Processes": f"{len(own)}; {len(recorded)}", **medians})
        add_targets(results, state, own, recorded)
    results.add_table("The chain by state: untraced and added us", rows)
