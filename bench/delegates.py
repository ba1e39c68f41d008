"""How near the latency of a delegated model is to that with no tracer."""

import random
import re
import statistics
from pathlib import Path

from tests.support.models import model
from tests.support.programs import BUILD, ETFAST, etfast, etfast_json

from .real_models import exported
from .results import WORK, Results, native

PROCESSES = 41
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3}


def ratios_of_run(path: Path, runs: int) -> tuple[float, float]:
    """`run` against no tracer; and as a control, one process with no tracer against another."""

    def latency_us(*options: object) -> float:
        text = etfast("run", path, "--runs", runs, *options).stdout
        number, unit = re.findall(r"p50 (\S+) (\S+)", text)[0]
        return float(number) * MICROSECONDS[unit]

    ways = {"run": (), "none": ("--tracer", "none"), "control": ("--tracer", "none")}
    found = {name: latency_us(*ways[name]) for name in random.sample(list(ways), len(ways))}
    return found["run"] / found["none"], found["control"] / found["none"]


def under_record(path: Path, runs: int) -> tuple[float, float, float, float]:
    record = (ETFAST, "record", "--no-added-tracers", "--profile-every", 2, "-o", "record.etdp")
    measured = native(*record, BUILD / "bench_true_latency", path, runs // 20)
    summary = etfast_json("report", WORK / "record.etdp")["summary"]
    true_us, blocks = measured["latency_us"]["none"]["p50"], measured["block_ns"]
    return (
        true_us,
        summary["latency_p50_us"] / true_us,
        summary["latency_estimate_us"] / true_us,
        blocks["identified"]["p50"] - blocks["plain"]["p50"],
    )


def true_latency(results: Results) -> None:
    cases = {
        "20 layers": (model("narrow_xnnpack"), 4000, 10),
        "ResNet-18": (exported("ResNet-18", True), 200, 3),
    }
    rows: list[dict[str, object]] = []
    for name, (path, runs, limit_percent) in cases.items():
        rounds = [ratios_of_run(path, runs) for _ in range(PROCESSES)]
        of_run, control = map(statistics.median, zip(*rounds, strict=True))
        recorded = [under_record(path, runs) for _ in range(PROCESSES)]
        true_us, raw, estimate, identity_ns = map(statistics.median, zip(*recorded, strict=True))
        errors = {"control": control, "run": of_run, "record": raw, "record's estimate": estimate}
        percents = {f"{key}, %": 100 * (ratio - 1) for key, ratio in errors.items()}
        rows.append({"Model": name, "No tracer, us": true_us, **percents})
        results.at_most(f"{name}: error of run's latency, %", abs(100 * (of_run - 1)), 3)
        results.at_most(
            f"{name}: error of record's estimate, %", abs(100 * (estimate - 1)), limit_percent
        )
        results.at_most(f"{name}: learning a run's identity, ns", identity_ns, 100)
    results.add_table("Latency on XNNPACK, against no tracer", rows)
