"""How often `etfast accuracy` blames the right layer, and what it costs."""

import multiprocessing
import os
import sys
import time

import numpy
import torch

import etfast
from etfast import remedies
from tests.support import planted
from tests.support.programs import ETFAST, run

from . import public_models
from .results import WORK, Results

PEAK_OF_CHILD = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
MODELS = int(os.environ.get("PLANTED_MODELS", "100"))


def blamed(job: tuple[int, bool]) -> tuple[str, bool, bool]:
    """The kind of fault, whether the model is healthy, and whether the culprit is right."""
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    case = planted.planted(*job)
    summary = etfast.accuracy(planted.export(case), case.example)["summary"]
    if summary["culprit"] != case.culprit:
        print(f"Seed {job[0]}: {case.kind} in {case.culprit}, but {summary}", flush=True)
    return case.kind, job[1], summary["culprit"] == case.culprit


def culprits(results: Results) -> None:
    # The tests use the first seeds.
    jobs = [(100 + seed, is_healthy) for seed in range(MODELS) for is_healthy in (False, True)]
    with multiprocessing.get_context("spawn").Pool() as pool:
        found = pool.map(blamed, jobs, chunksize=2)
    rows: list[dict[str, object]] = []
    for kind in planted.KINDS:
        faulty, healthy = (
            [ok for *key, ok in found if key == [kind, one]] for one in (False, True)
        )
        wrong = healthy.count(False)
        rows.append(
            {"Fault": kind, "Models": len(faulty), "Right": sum(faulty), "Healthy, blamed": wrong}
        )
    results.add_table("Planted faults", rows)
    right, wrong = (
        100 * sum(row[key] for row in rows) / MODELS for key in ("Right", "Healthy, blamed")
    )
    results.at_least("Right culprits, %", right, 95)
    results.at_most("Healthy models with a culprit, %", wrong, 2)


def cost(program: object, samples: list[torch.Tensor]) -> tuple[float, float]:
    """The command's seconds, and the peak MiB of its largest process."""
    program.save(str(WORK / "m.pte"))
    program.get_etrecord().save(str(WORK / "m.etrecord"))
    paths = [WORK / f"{number}.npy" for number in range(len(samples))]
    for path, sample in zip(paths, samples, strict=True):
        numpy.save(path, sample.numpy())
    words = [
        ETFAST,
        "accuracy",
        WORK / "m.pte",
        "--etrecord",
        WORK / "m.etrecord",
        "--input",
        *paths,
    ]
    start = time.monotonic()
    # A child inherits its parent's peak, so a small process stands between.
    peak_kib = run(sys.executable, "-c", PEAK_OF_CHILD, *words).stdout
    return time.monotonic() - start, int(peak_kib) / 1024


def ranking(results: Results) -> None:
    rows: list[dict[str, object]] = []
    for make in (public_models.minilm, public_models.resnet50):
        torch.manual_seed(0)
        model = make()
        *samples, unseen = (model.make_input() for _ in range(9))
        program = torch.export.export(model.module.eval(), (unseen,))
        quantized = remedies.lower_to_xnnpack(remedies.static_int8(program, samples))
        for count in (1, 8):
            seconds, peak = cost(quantized, samples[:count])
            rows.append(
                {"Model": make.__name__, "Inputs": count, "Seconds": seconds, "Peak, MiB": peak}
            )
        results.at_most(f"`accuracy` of {make.__name__}, s", rows[-2]["Seconds"], 30)
        if make is public_models.minilm:
            keep_worst_in_float(results, program, quantized, samples, unseen)
    results.add_table("The cost of `etfast accuracy`", rows)


def keep_worst_in_float(results: Results, program, quantized, samples, unseen) -> None:
    ranked = etfast.accuracy(quantized, samples[:2])["rows"]
    layers = {row["keep_float"][0] for row in ranked if row["clipped_percent"] is not None}
    worst = list(dict.fromkeys(row["keep_float"][0] for row in ranked))[: len(layers) // 4]
    mended = remedies.lower_to_xnnpack(remedies.static_int8(program, samples, worst))
    before, after = (
        etfast.accuracy(one, unseen)["summary"]["output_snr_db"] for one in (quantized, mended)
    )
    row = {
        "Quantized layers": len(layers),
        "Kept in float": len(worst),
        "Before, dB": before,
        "After, dB": after,
    }
    results.add_table("MiniLM with its worst layers in float", [row])
    results.at_least("MiniLM with a quarter of its layers in float, dB", after, 15)
