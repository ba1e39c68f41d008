"""What `etfast.tune` gains on public models, against a plain export on one thread."""

import os
import time

import torch

import etfast

from . import public_models as models
from .results import Results

# Each has its limit in dB, and the speed-up that it must reach.
KNOWN = (
    (models.dinov2, None, 3.5),
    (models.whisper, None, 2),
    (models.whisper, 25, 3.3),
    (models.t5, 30, 2),
    (models.resnet50, 25, 2.7),
    (models.minilm, 20, 1.5),
)
OTHERS = ((models.distilbert, 20, 1), (models.wav2vec2, 20, 1), (models.distilgpt2, 20, 1))


def measure(results: Results, title: str, cases: tuple) -> None:
    rows: list[dict[str, object]] = []
    for make, limit_db, least in cases:
        if make.__name__ not in os.environ.get("TUNED_MODELS", make.__name__):
            continue
        torch.manual_seed(0)
        model, start = make(), time.monotonic()
        inputs = [model.make_input() for _ in range(8)]
        found = etfast.tune(
            model.module, inputs, dynamic_shapes=model.dynamic_shapes, min_snr_db=limit_db
        )
        print(found, flush=True)
        kept = [step for step in found.steps if step.is_kept]
        rows.append(
            {
                "Model": make.__name__,
                "Limit, dB": limit_db or "",
                "Speed-up": found.speedup,
                "SNR, dB": f"{found.snr_db:.1f}",
                "Kept": ", ".join(step.remedy for step in kept),
                "In float": len(kept[-1].keep_float) if kept else 0,
                "Seconds": time.monotonic() - start,
            }
        )
        results.at_least(f"Speed-up of {make.__name__} at {limit_db} dB", found.speedup, least)
    results.add_table(title, rows)


def tune(results: Results) -> None:
    measure(results, "Tuned models", KNOWN)


def tune_others(results: Results) -> None:
    measure(results, "Models that `tune` was not built on", OTHERS)
