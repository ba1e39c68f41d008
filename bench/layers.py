"""Whether XNNPACK's events land in the right layers, and what a report by module costs."""

import random
import sys
from functools import partial
from pathlib import Path

import torch
from torch import nn

from tests.models.export import build, quantize, save
from tests.support.cross import run_on_aarch64
from tests.support.programs import BUILD, ETFAST, etfast_json, run

from .real_models import load
from .results import WORK, Results, interleaved, peak_bytes, seconds

ENLARGED_LAYERS = 2
INSPECT = """import sys
from executorch.devtools import Inspector
import time
start = time.perf_counter()
Inspector(etdump_path=sys.argv[1], etrecord=sys.argv[2])
print(time.perf_counter() - start)"""


class Enlarged(nn.Module):
    """In a layer's place: one with many times its inputs."""

    def __init__(self, layer: nn.Module, factor: int) -> None:
        super().__init__()
        self.repeats, self.axis = factor, 1 if isinstance(layer, nn.Conv2d) else -1
        if isinstance(layer, nn.Linear):
            self.large = nn.Linear(layer.in_features * factor, layer.out_features)
        else:
            sizes = (layer.in_channels * factor, layer.out_channels, layer.kernel_size)
            self.large = nn.Conv2d(*sizes, layer.stride, layer.padding)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        repeats = [1] * x.dim()
        repeats[self.axis] = self.repeats
        return self.large(x.repeat(repeats))


def small_llm() -> tuple[nn.Module, torch.Tensor]:
    from executorch.examples.models.llama.llama_transformer import construct_transformer
    from executorch.examples.models.llama.model_args import ModelArgs

    sizes = {"dim": 128, "multiple_of": 32, "n_heads": 4, "n_kv_heads": 2, "n_layers": 4}
    network = construct_transformer(ModelArgs(**sizes, vocab_size=2048))
    return network.eval(), torch.ones(1, 16, dtype=torch.long)


NETWORKS = {
    "ResNet-18": partial(load, "ResNet-18"),
    "ResNet-18, int8": partial(load, "ResNet-18"),
    "MobileNet-style": partial(build, "mobilenet"),
    "MiniLM": partial(load, "MiniLM"),
    "Small LLM": small_llm,
}


def export(name: str, network: nn.Module, example: torch.Tensor) -> Path:
    network = quantize(network, example) if "int8" in name else network
    save(network, example, WORK / "model.pte", xnnpack=True, etrecord=True)
    return WORK / "model.pte"


def layer_flags(path: Path) -> tuple[object, ...]:
    return ("--pte", path, "--etrecord", path.with_suffix(".etrecord"))


def profile(path: Path, on_arm: bool) -> tuple[float, str]:
    """The share of the events' time that is placed, and the module of the slowest product."""
    if on_arm:
        run_on_aarch64(
            WORK / "run.etdp",
            path,
            "--runs",
            1,
            "--warmup",
            0,
            "--profile-every",
            1,
            cpu="cortex-a53",
        )
    else:
        run(ETFAST, "run", path, "--runs", 20, "--profile-every", 1, "-o", WORK / "run.etdp")
    report = etfast_json("report", WORK / "run.etdp", *layer_flags(path), "--by", "instruction")
    events = [row for row in report["rows"] if row["kind"] == "inner"]
    products = [row for row in events if row["name"].startswith(("Convolution", "Fully"))]
    placed = 1 - report["summary"]["delegate_unplaced_us"] / sum(
        row["per_run_us"] for row in events
    )
    return placed, max(products, key=lambda row: row["per_run_us"])["module"]


def enlarge(network: nn.Module, chance: random.Random, example: torch.Tensor) -> str:
    """Gives one layer twenty times the work of the network's largest, and returns its new name."""
    work: dict[str, int] = {}

    def count(name: str, layer: nn.Module, _: object, output: torch.Tensor) -> None:
        work[name] = layer.weight[0].numel() * output.numel()

    hooks = [
        layer.register_forward_hook(partial(count, name))
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Linear) or (isinstance(layer, nn.Conv2d) and layer.groups == 1)
    ]
    network(example)
    for hook in hooks:
        hook.remove()
    most = max(work.values())
    name = chance.choice([name for name in work if 40 * work[name] > most and "pooler" not in name])
    network.set_submodule(name, Enlarged(network.get_submodule(name), 20 * most // work[name]))
    return f"{name}.large"


def placement(results: Results) -> None:
    """`make test-cross` builds the runner for Arm."""
    machines = [False, *([True] if (BUILD / "aarch64/etfast-run").exists() else [])]
    rows: list[dict[str, object]] = []
    for name, make in NETWORKS.items():
        path = export(name, *make())
        shares = [100 * profile(path, on_arm)[0] for on_arm in machines]
        wrong, chance = [0] * len(machines), random.Random(name)
        for _ in range(ENLARGED_LAYERS):
            network, example = make()
            enlarged = enlarge(network, chance, example)
            path = export(name, network, example)
            wrong = [wrong[arm] + (profile(path, arm)[1] != enlarged) for arm in machines]
        for on_arm, share, count in zip(machines, shares, wrong, strict=True):
            machine = "AArch64" if on_arm else "this machine"
            rows.append({"Model": name, "On": machine, "Placed, %": share, "Wrong layers": count})
            results.at_least(f"{name} on {machine}: time placed, %", share, 98)
            results.at_most(f"{name} on {machine}: enlarged layers missed", count, 0)
    results.add_table("XNNPACK's events in their layers", rows)


def by_module(results: Results) -> None:
    rows, (network, example) = [], load("MiniLM")
    for words in (100, 30522):
        network.model.resize_token_embeddings(words, mean_resizing=False)
        path = export("MiniLM", network, example)
        run(ETFAST, "run", path, "-o", WORK / "run.etdp")
        command = (ETFAST, "report", "run.etdp", *layer_flags(path), "--by", "module")
        inspect = (sys.executable, "-c", INSPECT, WORK / "run.etdp", path.with_suffix(".etrecord"))
        times = interleaved(
            {
                "etfast, s": partial(seconds, *command),
                "Inspector's load, s": lambda inspect=inspect: float(
                    run(*inspect).stdout.split()[-1]
                ),
            },
            7,
        )
        size_mb = path.with_suffix(".etrecord").stat().st_size / 1e6
        rows.append({"ETRecord, MB": size_mb, **times, "Peak, MB": peak_bytes(*command) / 1e6})
    results.add_table("report --by module on MiniLM", rows)
    results.at_most("report --by module, s", times["etfast, s"], 0.5)
    results.at_least(
        "Times faster than the Inspector's load",
        times["Inspector's load, s"] / times["etfast, s"],
        20,
    )

    def align_ms(nodes: int) -> float:
        time_ms, placed, events = run(BUILD / "bench_align", nodes).stdout.split()
        assert placed == events
        return float(time_ms)

    times = interleaved({nodes: partial(align_ms, nodes) for nodes in (1000, 10_000, 100_000)}, 15)
    results.add_table("Alignment", [{"Nodes": nodes, "ms": time} for nodes, time in times.items()])
    results.at_most(
        "Alignment: ten times the nodes, times the time", times[10_000] / times[1000], 13
    )
