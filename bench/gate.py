"""How often `etfast diff A.pte B.pte --fail-above 5` raises a false alarm or misses a slowdown."""

import json
import math
import os
import statistics
import sys
from pathlib import Path

import torch
from torch import nn

from tests.models.export import build, save
from tests.support.programs import BUILD, etfast, etfast_json

from .real_models import load
from .results import Results, other_core

COMPARISONS = int(os.environ.get("GATE_COMPARISONS", "16"))  # For each model, kind and state.
# Whether the other core is busy, threads, and the share of the comparisons. Two threads that share
# a core with a third task wait out whole time slices, so those comparisons take long.
STATES = ((False, 2, 1), (True, 1, 1), (True, 2, 0.1))[: int(os.environ.get("GATE_STATES", "3"))]
SLOWDOWN_PERCENT = 12
MODELS = {
    "Small transformer": lambda: build("demo"),
    "ResNet-18": lambda: load("ResNet-18"),
    "MiniLM": lambda: load("MiniLM"),
    "ResNet-18, 128 images": lambda: (load("ResNet-18")[0], torch.rand(128, 3, 224, 224)),
}
SHARES = {"Small transformer": 4, "ResNet-18": 1, "MiniLM": 1, "ResNet-18, 128 images": 0.25}


class Burdened(nn.Module):
    """The model, and a matrix product whose cost goes with `rows`."""

    def __init__(self, model: nn.Module, rows: int, width: int) -> None:
        super().__init__()
        self.model, self.burden = model, nn.Linear(width, width)
        self.register_buffer("rows", torch.rand(rows, width))

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.model(x), self.burden(self.rows)


def change_percent(before: Path, after: Path, threads: int) -> float:
    flags = ("--seconds", 12, "--threads", threads)
    return etfast_json("diff", before, after, *flags)["summary"]["latency_change_percent"]


def pair(name: str, threads: int) -> tuple[Path, Path]:
    """The burden is sized until it adds about 12%."""
    kinds = ("plain", f"slower on {threads}")
    plain, slower = (BUILD / "models" / f"gate {name} {kind}.pte" for kind in kinds)
    if slower.exists():
        return plain, slower
    plain.parent.mkdir(exist_ok=True)
    (network, example), trial = MODELS[name](), slower.with_name("trial.pte")
    save(network, example, plain, xnnpack=True)
    latency_us = etfast_json("run", plain, "--seconds", 2)["summary"]["latency_p50_us"]
    width = 2048 if latency_us > 1e5 else 256
    rows, width = (round(latency_us * 8192 / width**2), width) if latency_us > 1000 else (32, 64)
    for _ in range(3):
        save(Burdened(network, rows, width), example, trial, xnnpack=True)
        percent = change_percent(plain, trial, threads)
        if abs(percent - SLOWDOWN_PERCENT) < 1.5:
            break
        rows = max(round(rows * SLOWDOWN_PERCENT / max(percent, 3)), 1)
    return plain, trial.rename(slower)


def compare(files: tuple[Path, Path], threads: int, count: int) -> dict[str, float]:
    flags = ("--fail-above", 5, "--format", "json", "--threads", threads)
    ends = [etfast("diff", files[0], one, *flags, status=None) for one in files * count]
    assert all(end.returncode in (0, 1, 3) for end in ends)
    diffs = [json.loads(end.stdout) for end in ends]
    summaries = [diff["summary"] for diff in diffs]
    seconds = [diff["evidence"]["seconds"] for diff in diffs]
    return {
        "Latency, us": statistics.median(one["before_latency_p50_us"] for one in summaries),
        "Slowdown, %": statistics.median(one["latency_change_percent"] for one in summaries[1::2]),
        "Of each": count,
        "False alarms": sum(end.returncode == 1 for end in ends[::2]),
        "Undecided, same": sum(end.returncode == 3 for end in ends[::2]),
        "Caught": sum(end.returncode == 1 for end in ends[1::2]),
        "Undecided, slower": sum(end.returncode == 3 for end in ends[1::2]),
        "Missed": sum(end.returncode == 0 for end in ends[1::2]),
        "Median, s": statistics.median(seconds),
        "Longest, s": max(seconds),
    }


def gate(results: Results) -> None:
    rows: list[dict[str, object]] = []
    for is_busy, threads, share in STATES:
        state = f"{'busy' if is_busy else 'idle'}, --threads {threads}"
        pairs = {name: pair(name, threads) for name in MODELS}
        with other_core(is_busy):
            figures = {
                name: compare(files, threads, math.ceil(COMPARISONS * share * SHARES[name]))
                for name, files in pairs.items()
            }
        rows += [{"Other core": state, "Model": name, **own} for name, own in figures.items()]
        print(*rows[-len(figures) :], sep="\n", file=sys.stderr, flush=True)
        count, alarms, missed = (
            sum(own[key] for own in figures.values())
            for key in ("Of each", "False alarms", "Missed")
        )
        results.at_most(f"False alarms ({state}), %", 100 * alarms / count, 1)
        results.at_most(f"Slowdowns that passed ({state})", missed, 0)
    results.add_table("The gate", rows)
