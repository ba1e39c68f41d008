"""Latency and reported framework tax on real models, and torch.profiler for context."""

import time
from pathlib import Path

import torch
from torch import nn

from tests.models.export import build, save
from tests.models.networks import ResNet18
from tests.support.programs import BUILD, etfast, etfast_json

from .results import WORK, Results, interleaved, native

SECONDS_A_MODEL = 10
TRACERS = {"ETDumpGen": "etdumpgen", "etfast": "etfast", "every 8": "etfast_every_8"}


class FirstOutput(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model(tokens)[0]


def load(name: str) -> tuple[nn.Module, torch.Tensor]:
    import huggingface_hub
    import safetensors.torch
    import transformers

    tokens = torch.ones(1, 16, dtype=torch.long)
    if name == "ResNet-18":
        network = ResNet18()
        network.load_state_dict(
            safetensors.torch.load_file(
                huggingface_hub.hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
            )
        )
        return network.eval(), torch.rand(1, 3, 64, 64)
    if name == "MiniLM":
        return FirstOutput(
            transformers.AutoModel.from_pretrained(
                "sentence-transformers/all-MiniLM-L6-v2", attn_implementation="eager"
            )
        ).eval(), tokens
    if name == "DistilGPT2":
        return FirstOutput(
            transformers.AutoModelForCausalLM.from_pretrained(
                "distilbert/distilgpt2", attn_implementation="eager", use_cache=False
            )
        ).eval(), tokens
    return build("add_chain")


def exported(name: str, xnnpack: bool) -> Path:
    path = BUILD / "models" / f"{name}{'-xnnpack' * xnnpack}.pte"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        save(*load(name), path, xnnpack)
    return path


def measure(name: str, xnnpack: bool) -> tuple[dict[str, object], dict[str, object]]:
    path = exported(name, xnnpack)
    etfast("run", path, "--runs", 2, "--warmup", 0, "-o", WORK / "trial.etdp")
    run_seconds = etfast_json("report", WORK / "trial.etdp")["summary"]["latency_p50_us"] / 1e6
    rounds = min(max(int(SECONDS_A_MODEL / run_seconds / (1 + len(TRACERS))) // 8 * 8, 8), 992)
    latency = native(BUILD / "bench_models", path, rounds, WORK, "none", *TRACERS.values())[
        "latency_ns"
    ]
    title = f"{name}, {'XNNPACK' if xnnpack else 'plain'}"
    base = latency["none"]
    times: dict[str, object] = {
        "": title,
        "runs": rounds,
        "no tracer, us": base["p50"] / 1000,
        "its IQR, %": 100 * (base["p75"] - base["p25"]) / base["p50"],
    }
    taxes: dict[str, object] = {"": title}
    for column, tracer in TRACERS.items():
        summary = etfast_json("report", WORK / f"{tracer}.etdp")["summary"]
        times[column] = f"{100 * latency[tracer]['p50'] / base['p50'] - 100:+.1f}%"
        taxes[column] = summary["framework_tax_percent"]
    return times, taxes


def torch_profiler_ns_per_operator() -> float:
    module, example = build("add_chain")

    def timed() -> float:
        start = time.perf_counter_ns()
        module(example)
        return time.perf_counter_ns() - start

    def profiled() -> float:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]):
            return timed()

    medians = interleaved({"plain": timed, "profiled": profiled}, 40)
    return (medians["profiled"] - medians["plain"]) / module.length


def models(results: Results) -> None:
    rows = [
        measure(name, xnnpack)
        for name in ("Chain", "ResNet-18", "MiniLM", "DistilGPT2")
        for xnnpack in (False, True)
    ]
    results.add_table("Median latency on real models", [times for times, _ in rows])
    results.add_table("Framework tax as reported, %", [taxes for _, taxes in rows])
    results.add_table(
        "For context",
        [
            {
                "": "torch.profiler on the eager chain",
                "ns added an operator": torch_profiler_ns_per_operator(),
            }
        ],
    )
