"""What the benchmarks measured, and how that stands against the targets."""

import contextlib
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import numpy as np

from tests.support.programs import BUILD, run

WORK = BUILD / "bench-work"
Measured = dict[str, dict[str, dict[str, float]]]
Samples = dict[str, np.ndarray]


@dataclass
class Target:
    figure: str
    value: float
    bound: str  # "at most" or "at least"
    limit: float
    spread: tuple[float, float] | None = None

    @property
    def met(self) -> bool:
        return self.value <= self.limit if self.bound == "at most" else self.value >= self.limit


@dataclass
class Results:
    tables: dict[str, list[dict[str, object]]] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)

    def at_most(self, figure: str, value: float, limit: float) -> None:
        self.targets.append(Target(figure, value, "at most", limit))

    def at_least(self, figure: str, value: float, limit: float) -> None:
        self.targets.append(Target(figure, value, "at least", limit))

    def add_median(self, figure: str, values: list[float], bound: str, limit: float) -> None:
        spread = (min(values), max(values))
        self.targets.append(Target(figure, statistics.median(values), bound, limit, spread))

    def add_table(self, title: str, rows: list[dict[str, object]]) -> None:
        self.tables[title] = rows
        print_table(title, rows)

    def add_spread(self, title: str, group: dict[str, dict[str, float]], scale: float = 1) -> None:
        keys = {"median": "p50", "p25": "p25", "p75": "p75", "p99.9": "p999", "mean": "mean"}
        self.add_table(
            title,
            [
                {"": name, **{key: one[source] * scale for key, source in keys.items()}}
                for name, one in group.items()
            ],
        )

    def print_targets(self) -> None:
        rows = [
            {
                "Figure": one.figure,
                "Measured": one.value,
                "Range": "{:.3g} to {:.3g}".format(*one.spread) if one.spread else "",
                "Target": f"{one.bound} {one.limit:g}",
                "": "met" if one.met else "MISSED",
            }
            for one in self.targets
        ]
        print_table("Targets", rows)

    def to_json(self) -> str:
        return json.dumps(
            {
                "tables": self.tables,
                "targets": [{**asdict(one), "met": one.met} for one in self.targets],
            },
            indent=1,
        )


def print_table(title: str, rows: list[dict[str, object]]) -> None:
    """In Markdown, as docs/benchmarks.md has them."""

    def text(value: object) -> str:
        return (
            (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}")
            if isinstance(value, float)
            else str(value)
        )

    lines = [list(rows[0]), *([text(row.get(key, "")) for key in rows[0]] for row in rows)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(lines[0]))]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print(
            "| "
            + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True))
            + " |",
            flush=True,
        )


def native(*command: object, env: dict[str, object] | None = None) -> Measured:
    """Runs one of the C++ benchmarks, and gives its figures by group and contender."""
    measured: Measured = {}
    for line in map(json.loads, run(*command, cwd=WORK, env=env).stdout.splitlines()):
        measured.setdefault(line["group"], {})[line["name"]] = line
    return measured


def saved_samples_us() -> Samples:
    """Every sample of the last C++ benchmark that saved them, by contender."""
    lines = map(str.split, (WORK / "samples.txt").read_text().splitlines())
    return {name: np.array(values, float) / 1000 for name, *values in lines}


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(
        [str(word) for word in command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=WORK,
        check=True,
    )
    return time.perf_counter() - start


def peak_bytes(*command: object) -> float:
    return float(run(BUILD / "bench_peak_memory", *command, cwd=WORK).stderr.split()[-1])


@contextlib.contextmanager
def other_core(is_busy: bool) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", f"while {is_busy}: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def interleaved(contenders: dict, rounds: int) -> dict[str, float]:
    """The median of what each contender returns, over rounds in changing order."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(rounds):
        for name in random.Random(number).sample(list(contenders), len(contenders)):
            samples[name].append(contenders[name]())
    return {name: statistics.median(values) for name, values in samples.items()}
