"""Whether the work, the peaks and the findings are right, and what they cost."""

import os
import sys
from functools import partial
from pathlib import Path

import torch
from torch import nn

from tests.models.export import build, quantize, save
from tests.support.faults import FAULTS, export_pair, lower
from tests.support.flops import etfasts_flops, pytorchs_flops
from tests.support.programs import DEMO_MODEL, ETFAST, etfast, etfast_json, run

from .real_models import exported, load
from .results import WORK, Results, interleaved, seconds

MULTIPLY = """import time, numpy
a = numpy.random.rand(2048, 2048).astype("float32")
def once():
    start = time.perf_counter()
    a @ a
    return time.perf_counter() - start
print(2 * 2048**3 / min(once() for _ in range(5)) / 1e9)"""


def flops(results: Results) -> None:
    rows: list[dict[str, object]] = []
    for name in ("ResNet-18", "MiniLM"):
        network, example = load(name)
        if name == "MiniLM":
            network.model.pooler = None  # Nothing uses its output, so the export drops it.
        wanted = pytorchs_flops(network, example)
        for xnnpack in (False, True):
            found = etfasts_flops(exported(name, xnnpack), WORK / "run.etdp")
            title = f"{name}, {'XNNPACK' if xnnpack else 'plain'}"
            rows.append(
                {"": title, "Operators": len(wanted), "PyTorch": sum(wanted), "etfast": sum(found)}
            )
            results.at_least(f"{title}: every operator's flops are PyTorch's", found == wanted, 1)
    results.add_table("Flops", rows)


def peaks(results: Results) -> None:
    def measured(threads: int) -> float:
        etfast(
            "run", DEMO_MODEL, "--peaks", "--runs", 1, "--threads", threads, "-o", WORK / "run.etdp"
        )
        return float(etfast_json("report", WORK / "run.etdp")["summary"]["peak_gflop_per_s"])

    def numpys(threads: int) -> float:
        return float(
            run(sys.executable, "-c", MULTIPLY, env={"OPENBLAS_NUM_THREADS": threads}).stdout
        )

    rows: list[dict[str, object]] = []
    for threads in sorted({1, os.cpu_count() or 1}):
        command = (ETFAST, "run", DEMO_MODEL, "--runs", 1, "--threads", threads)
        contenders = {
            "etfast, GFLOP/s": partial(measured, threads),
            "NumPy, GFLOP/s": partial(numpys, threads),
            "run --peaks, s": partial(seconds, *command, "--peaks"),
            "run, s": partial(seconds, *command),
        }
        row = interleaved(contenders, 7)
        rows.append({"Threads": threads, **row})
        ratio = row["etfast, GFLOP/s"] / row["NumPy, GFLOP/s"]
        results.at_least(f"Peak on {threads} threads, against NumPy's rate", ratio, 0.7)
        results.at_most(
            f"Measuring it on {threads} threads, s", row["run --peaks, s"] - row["run, s"], 0.5
        )
    results.add_table("The compute peak", rows)


def real_pairs() -> dict[str, tuple[str, Path, Path]]:
    """Each has the fault that stands for its finding, the model, and the cured model."""
    paths = [WORK / f"real{number}.pte" for number in range(4)]
    paths[0].write_bytes(lower(*build("demo"), do_quant_fusion_and_const_prop=True))
    paths[1].write_bytes(lower(*load("MiniLM"), do_quant_fusion_and_const_prop=True))
    network, example = load("MiniLM")
    save(network, example[:, :4], paths[2], xnnpack=True)
    save(quantize(network, example[:, :4], is_dynamic=True), example[:, :4], paths[3], xnnpack=True)
    resnets = exported("ResNet-18", False), exported("ResNet-18", True)
    return {
        "The demo": ("transposed_weights", DEMO_MODEL, paths[0]),
        "MiniLM, plain": ("transposed_weights", exported("MiniLM", False), paths[1]),
        "ResNet-18, plain": ("no_partitioner", *resnets),
        "MiniLM on 4 tokens": ("float_weights_for_one_row", paths[2], paths[3]),
    }


def advice(results: Results) -> None:
    def report(path: Path) -> dict:
        etfast(
            "run",
            path,
            "--threads",
            1,
            "--seconds",
            0.3,
            "--warmup",
            1,
            "--runs",
            2000,
            "-o",
            WORK / "run.etdp",
        )
        return dict(etfast_json("report", WORK / "run.etdp", "--pte", path))

    def latency(path: Path) -> float:
        return float(report(path)["summary"]["latency_p50_us"])

    def bound(path: Path, fault: str) -> float:
        found = [one for one in report(path)["findings"] if FAULTS[fault].advice in one["advice"]]
        return float(
            max(
                (one["max_gain_percent"] for one in found if one["rule"] == FAULTS[fault].rule),
                default=0,
            )
        )

    pairs = {name.replace("_", " "): (name, *export_pair(name, WORK)) for name in FAULTS}
    rows: list[dict[str, object]] = []
    for title, (fault, before, after) in (pairs | real_pairs()).items():
        row = interleaved(
            {
                "Before, us": partial(latency, before),
                "After, us": partial(latency, after),
                "Bound, %": partial(bound, before, fault),
            },
            5,
        )
        gain = 100 * (1 - row["After, us"] / row["Before, us"])
        rows.append({"Rule": FAULTS[fault].rule, "Model": title, **row, "Gain, %": gain})
        results.at_least(f"Gain from the advice for {title}, %", gain, 2)
    results.add_table("Advice, tried", rows)


def large_model(results: Results) -> None:
    path, width = WORK / "large.pte", 2048
    layers = (nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width)) for _ in range(120))
    save(nn.Sequential(*layers), torch.rand(1, width), path, xnnpack=True)
    etfast("run", path, "-o", WORK / "run.etdp")
    times = interleaved(
        {
            "report --pte, s": partial(seconds, ETFAST, "report", "run.etdp", "--pte", path),
            "memory, s": partial(seconds, ETFAST, "memory", path),
        },
        9,
    )
    results.add_table("A large model", [{"GB": path.stat().st_size / 1e9, **times}])
    results.at_most("The report on a model of 2 GB, s", times["report --pte, s"], 0.2)
