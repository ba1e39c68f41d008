"""How often `etfast diff A.pte B.pte --fail-above 5` cries wolf, and how often it misses one."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import nn

from tests.models.export import build, save
from tests.support.programs import BUILD, etfast, etfast_json

from .real_models import load
from .results import Results

COMPARISONS = int(os.environ.get("GATE_COMPARISONS", "34"))  # For each model, kind and state.
SLOWDOWN_PERCENT = 12
MODELS = {
    "Small transformer": lambda: build("demo"),
    "ResNet-18": lambda: load("ResNet-18"),
    "MiniLM": lambda: load("MiniLM"),
}


class Burdened(nn.Module):
    """The model, and a matrix product whose cost goes with `rows`."""

    def __init__(self, model: nn.Module, rows: int) -> None:
        super().__init__()
        self.model, self.burden = model, nn.Linear(256, 256)
        self.register_buffer("rows", torch.rand(rows, 256))

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.model(x), self.burden(self.rows)


def change_percent(before: Path, after: Path) -> float:
    diffs = (etfast_json("diff", before, after, "--seconds", 5) for _ in range(3))
    return statistics.median(diff["summary"]["latency_change_percent"] for diff in diffs)


def pair(name: str) -> tuple[Path, Path]:
    """The burden is sized until it adds about 12%."""
    plain, slower = (BUILD / "models" / f"gate {name} {kind}.pte" for kind in ("plain", "slower"))
    if slower.exists():
        return plain, slower
    plain.parent.mkdir(exist_ok=True)
    (network, example), trial = MODELS[name](), slower.with_name("trial.pte")
    save(network, example, plain, xnnpack=True)
    latency_us = etfast_json("diff", plain, plain)["summary"]["before_latency_p50_us"]
    rows = round(latency_us / 8)
    for _ in range(5):
        save(Burdened(network, rows), example, trial, xnnpack=True)
        percent = change_percent(plain, trial)
        if abs(percent - SLOWDOWN_PERCENT) < 1.5:
            break
        rows = max(round(rows * SLOWDOWN_PERCENT / max(percent, 3)), 1)
    return plain, trial.rename(slower)


@contextlib.contextmanager
def other_core(is_busy: bool) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", f"while {is_busy}: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def gate(results: Results) -> None:
    pairs = {name: pair(name) for name in MODELS}
    rows: list[dict[str, object]] = []
    for state, is_busy in (("idle", False), ("busy", True)):
        failures = [0, 0]
        # Two threads that share a core with a third task wait out whole time slices.
        flags = ("--fail-above", 5, "--format", "json", *("--threads", 1) * is_busy)
        for name, files in pairs.items():
            with other_core(is_busy):
                ends = [
                    [etfast("diff", files[0], one, *flags, status=None) for one in files]
                    for _ in range(COMPARISONS)
                ]
            assert all(end.returncode in (0, 1) for both in ends for end in both)
            counts = [sum(both[side].returncode for both in ends) for side in (0, 1)]
            diffs = [json.loads(end.stdout) for both in ends for end in both]
            seconds = [diff["evidence"]["seconds"] for diff in diffs]
            rows.append(
                {
                    "Other core": state,
                    "Model": name,
                    "Latency, us": statistics.median(
                        diff["summary"]["before_latency_p50_us"] for diff in diffs
                    ),
                    "Slowdown, %": statistics.median(
                        diff["summary"]["latency_change_percent"] for diff in diffs[1::2]
                    ),
                    "False alarms": f"{counts[0]} of {COMPARISONS}",
                    "Caught": f"{counts[1]} of {COMPARISONS}",
                    "Out of time": sum(diff["evidence"]["ending"] != "clear" for diff in diffs),
                    "Median, s": statistics.median(seconds),
                    "Longest, s": max(seconds),
                }
            )
            print(rows[-1], file=sys.stderr)
            failures = [old + new for old, new in zip(failures, counts, strict=True)]
            if name == "Small transformer":
                results.at_most(f"Sub-millisecond model decided, {state}, s", max(seconds), 5)
        alarms, catches = (100 * count / COMPARISONS / len(pairs) for count in failures)
        results.at_most(f"False alarms, {state}, %", alarms, 1)
        results.at_least(f"Slowdowns caught, {state}, %", catches, 95)
    results.add_table("The gate", rows)
