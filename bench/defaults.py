"""What a user gets from `record -o` and `run` with no other option."""

import random
import re
import statistics
from pathlib import Path

from tests.support.models import model
from tests.support.programs import BUILD, ETFAST, etfast, etfast_json, run

from .real_models import exported
from .results import WORK, Measured, Results, interleaved, native

PROCESSES = 9
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3}
TAKING_TURNS = BUILD / "bench_true_latency"
RUNS_IN_PHASE = 20
# What Method::execute runs between the calls of two kernels.
FRAMEWORK_SYMBOLS = re.compile(r"runtime::Method::execute|MemoryAllocator::reset")


def recorded(path: Path, runs: int, *options: object) -> tuple[Measured, dict]:
    command = (TAKING_TURNS, path, runs // RUNS_IN_PHASE)
    measured = native(ETFAST, "record", "-o", "record.etdp", *options, *command)
    return measured, etfast_json("report", WORK / "record.etdp")["summary"]


def added_percent(measured: Measured) -> float:
    latency = measured["latency_ns"]
    return 100 * (latency["traced"]["mean"] / latency["none"]["mean"] - 1)


def budget(results: Results) -> None:
    """Two processes cannot interleave, so each is measured against its own untraced runs."""
    chain = model("add_chain")
    modes = {"`record -o`": (), "`record -o --pal-clock`": ("--pal-clock",)}
    stock: list[float] = []
    trials: dict[str, list[tuple[Measured, dict]]] = {name: [] for name in modes}
    for _ in range(PROCESSES):
        stock.append(added_percent(native(TAKING_TURNS, chain, 50, "etdumpgen")))
        for name, options in modes.items():
            trials[name].append(recorded(chain, 10_000, *options))

    def row(name: str, percents: list[float], share: float) -> dict[str, object]:
        return {
            "": name,
            "Mean added latency, %": statistics.median(percents),
            "Range": f"{min(percents):.3g} to {max(percents):.3g}",
            "Runs with detail, %": 100 * share,
        }

    rows = [row("ETDumpGen", stock, 1.0)]
    for name, found in trials.items():
        percents = [added_percent(measured) for measured, _ in found]
        share = statistics.median(one["detailed_runs"] / one["runs"] for _, one in found)
        rows.append(row(name, percents, share))
        times_less = statistics.median(stock) / statistics.median(percents)
        results.at_least(f"{name}: times less mean added latency than ETDumpGen", times_less, 100)
    results.add_table("The chain under the default budget", rows)


def errors_of_run(path: Path, runs: int) -> tuple[float, float]:
    """`run` against no tracer; and as a control, one process with no tracer against another."""

    def latency_us(*options: object) -> float:
        text = etfast("run", path, "--runs", runs, "--threads", 1, *options).stdout
        number, unit = re.findall(r"p50 (\S+) (\S+)", text)[0]
        return float(number) * MICROSECONDS[unit]

    ways = {"run": (), "none": ("--tracer", "none"), "control": ("--tracer", "none")}
    found = {name: latency_us(*ways[name]) for name in random.sample(list(ways), len(ways))}
    return 100 * (found["run"] / found["none"] - 1), 100 * (found["control"] / found["none"] - 1)


def error_of_record(path: Path, runs: int) -> tuple[float, float]:
    measured, summary = recorded(path, runs)
    true_us = measured["latency_ns"]["none"]["p50"] / 1000
    return true_us, 100 * (summary["latency_p50_us"] / true_us - 1)


def true_latency(results: Results) -> None:
    cases = {
        "20 small XNNPACK layers": (model("narrow_xnnpack"), 10_000),
        "The chain": (model("add_chain"), 2000),
        "ResNet-18 on XNNPACK": (exported("ResNet-18", True), 100),
    }
    rows: list[dict[str, object]] = []
    for name, (path, runs) in cases.items():
        rounds = [
            (*error_of_record(path, runs), *errors_of_run(path, runs)) for _ in range(PROCESSES)
        ]
        true_us, *errors = map(statistics.median, zip(*rounds, strict=True))
        percents = dict(zip(("`record -o`, %", "`run`, %", "Control, %"), errors, strict=True))
        rows.append({"Model": name, "No tracer, us": true_us, **percents})
        results.at_most(f"{name}: error of record's latency, %", abs(errors[0]), 3)
        results.at_most(f"{name}: error of run's latency, %", abs(errors[1]), 3)
    results.add_table("The reported latency against no tracer", rows)


def sampled_tax_percent(chain: Path) -> float:
    """The delay leaves out the start of the process and the loading."""
    untraced = (ETFAST, "run", chain, "--tracer", "none", "--runs", 10_000)
    run("perf", "record", "-o", "perf.data", "--delay", 300, "-e", "cpu-clock", *untraced, cwd=WORK)
    table = run("perf", "report", "-i", "perf.data", "--stdio", "--sort", "symbol", cwd=WORK).stdout
    shares = re.findall(r"(?m)^\s+([\d.]+)%\s+(.*)", table)
    return sum(float(share) for share, symbol in shares if FRAMEWORK_SYMBOLS.search(symbol))


def tax(results: Results) -> None:
    chain = model("add_chain")

    def under_run(*options: object) -> float:
        etfast("run", chain, "--runs", 1000, "-o", WORK / "run.etdp", *options)
        return etfast_json("report", WORK / "run.etdp")["summary"]["framework_tax_percent"]

    defaults = {
        "`run`": under_run,
        "`record -o`": lambda: recorded(chain, 4000)[1]["framework_tax_percent"],
    }
    others = {
        "`run --pal-clock`": lambda: under_run("--pal-clock"),
        "`run --ordered-clock off`": lambda: under_run("--ordered-clock", "off"),
    }
    taxes = interleaved(
        {"`perf`": lambda: sampled_tax_percent(chain), **defaults, **others}, PROCESSES
    )
    results.add_table("The chain's framework tax, %", [dict(taxes)])
    for name in defaults:
        figure = f"The tax under {name} less that by `perf`, points"
        results.at_least(figure, taxes[name] - taxes["`perf`"], -3)
        results.at_most(figure, taxes[name] - taxes["`perf`"], 6)


def host_memory(results: Results) -> None:
    host = (BUILD / "hard_host", model("add_chain"), "load", 60_000, "peak")
    record = (ETFAST, "record", "-o", "long.etdp", "--profile-every", 1)

    def peak_mb(*command: object) -> float:
        peak_kib = int(run(*command, cwd=WORK).stdout.split()[-1])
        for dump in WORK.glob("long*.etdp"):
            dump.unlink()
        return peak_kib * 1024 / 1e6

    peaks = interleaved(
        {
            "60,000 runs of the chain": lambda: peak_mb(*host),
            "The same under `record -o --profile-every 1`": lambda: peak_mb(*record, *host),
        },
        PROCESSES,
    )
    results.add_table("Peak memory, MB", [{"": name, "MB": mb} for name, mb in peaks.items()])
    alone, under_record = peaks.values()
    results.at_most("What `record` adds to the host's memory, MB", under_record - alone, 32)
