"""Exports the models that the demo, the tests and the benchmarks run.

python -m tests.models.export demo examples/tiny_transformer.pte
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from torch import nn

from . import networks


class AddChain(nn.Module):
    """Kernels so small that a tracer's cost is all there is to see."""

    def __init__(self, length=1000):
        super().__init__()
        self.length = length

    def forward(self, x):
        y = x
        for _ in range(self.length):
            y = y + x
        return y


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.project = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, x):
        tokens, width = x.shape
        q, k, v = (
            part.reshape(tokens, self.heads, -1).transpose(0, 1)
            for part in self.qkv(self.norm1(x)).split(width, dim=-1)
        )
        weights = torch.softmax(q @ k.transpose(1, 2) * (width // self.heads) ** -0.5, dim=-1)
        x = x + self.project((weights @ v).transpose(0, 1).reshape(tokens, width))
        return x + self.mlp(self.norm2(x))


class Transformer(nn.Module):
    def __init__(self, layers, vocabulary=64, width=32):
        super().__init__()
        self.embed = nn.Embedding(vocabulary, width)
        self.blocks = nn.Sequential(*(Block(width, heads=2) for _ in range(layers)))
        self.head = nn.Linear(width, vocabulary)

    def forward(self, tokens):
        return self.head(self.blocks(self.embed(tokens)))


class Cnn(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 8, 3), nn.Conv2d(8, 8, 3)
        self.classify = nn.Linear(8 * 5 * 5, 10)

    def forward(self, x):
        x = nn.functional.max_pool2d(torch.relu(self.conv1(x)), 2)
        return self.classify(torch.relu(self.conv2(x)).flatten(1))


class Mlp(nn.Module):
    """With `poisoned`, it takes the root of a negative number."""

    def __init__(self, poisoned=False):
        super().__init__()
        self.first, self.second = nn.Linear(8, 16), nn.Linear(16, 4)
        self.register_buffer("shift", torch.ones(16))
        if poisoned:
            self.shift[5] = -9.0

    def forward(self, x):
        return self.second(torch.sqrt(torch.sigmoid(self.first(x)) + self.shift))


class Branching(nn.Module):
    """Has a prim op, jumps, and a branch that positive inputs never take."""

    def forward(self, x):
        return torch.cond(x.sum() > -1000, torch.sin, torch.cos, (x,)) * x.argmax().item()


class Narrow(nn.Module):
    """Twenty layers, so small that a delegate's own profiling shows."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(*(nn.Linear(32, 32) for _ in range(20)))

    def forward(self, x):
        return self.layers(x)


class Wide(nn.Module):
    """It has the same input and output shapes as Narrow, and does far more work."""

    def __init__(self):
        super().__init__()
        self.up, self.middle = nn.Linear(32, 1024), nn.Linear(1024, 1024)
        self.down = nn.Linear(1024, 32)

    def forward(self, x):
        return self.down(self.middle(self.up(x)))


class KeyFrames(nn.Module):
    """Counts its calls, and takes a heavy branch on every second one."""

    def __init__(self):
        super().__init__()
        self.register_buffer("calls", torch.zeros(1, dtype=torch.long))

    def forward(self, x):
        self.calls.add_(1)
        is_key_frame = self.calls.sum() % 2 == 0
        return torch.cond(is_key_frame, lambda y: y.tanh().tanh(), lambda y: y + 1, (x,))


class Rows(nn.Module):
    """Takes up to 512 rows, as a language model takes a prompt."""

    def forward(self, x):
        return torch.tanh(x) + x


def export_several_methods(path):
    """`encode` and `embed` differ only in size, and `decode` takes any number of rows."""
    rows = {"x": {0: torch.export.Dim("rows", min=1, max=512)}}
    programs = {
        "encode": torch.export.export(AddChain(3), (torch.ones(64, 64),)),
        "embed": torch.export.export(AddChain(3), (torch.ones(4),)),
        "decode": torch.export.export(Rows(), (torch.ones(8, 16),), dynamic_shapes=rows),
    }
    path.write_bytes(to_edge_transform_and_lower(programs).to_executorch().buffer)


def export_llm(path):
    """A two-layer Llama with a KV cache and random 4-bit weights, from ExecuTorch's exporter."""
    from executorch.examples.models.llama.llama_transformer import construct_transformer
    from executorch.examples.models.llama.model_args import ModelArgs

    sizes = {"dim": 128, "multiple_of": 32, "n_heads": 4, "n_kv_heads": 2, "n_layers": 2}
    sizes |= {"norm_eps": 1e-5, "vocab_size": 512}
    switches = ("use_kv_cache", "use_sdpa_with_kv_cache", "enable_dynamic_shape")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "p.json").write_text(json.dumps(sizes))
        # With no checkpoint the weights would be zeros, and every token the same.
        torch.manual_seed(0)
        torch.save(construct_transformer(ModelArgs(**sizes)).state_dict(), Path(folder, "w.pth"))
        command = [sys.executable, "-m", "executorch.extension.llm.export.export_llm"]
        command += [
            "base.model_class=stories110m",
            "base.params=p.json",
            "base.checkpoint=w.pth",
            "export.output_name=m.pte",
            "quantization.qmode=8da4w",
            "quantization.group_size=32",
            "debug.generate_etrecord=true",
        ]
        command += ["backend.xnnpack.enabled=true", *(f"model.{name}=true" for name in switches)]
        subprocess.run(command, cwd=folder, check=True)
        path.with_suffix(".etrecord").write_bytes(Path(folder, "etrecord.bin").read_bytes())
        path.write_bytes(Path(folder, "m.pte").read_bytes())


RANDOM_NETWORKS = 10


def export_random_networks(path):
    """A method for each seed. Every third is quantized."""
    example, programs = torch.rand(1, 8, 12, 12), {}
    for seed in range(RANDOM_NETWORKS):
        network = networks.random_network(seed)
        network = quantize(network, example) if seed % 3 == 2 else network
        programs[f"seed{seed}"] = torch.export.export(network, (example,))
    save_programs(programs, path, xnnpack=True, etrecord=True)


RECIPES: dict[str, Callable] = {
    "add_chain": lambda: (AddChain(), torch.ones(3)),
    "short_chain": lambda: (AddChain(100), torch.ones(3)),
    "demo": lambda: (Transformer(layers=4), torch.arange(4)),
    "transformer": lambda: (Transformer(layers=1), torch.arange(4)),
    "cnn": lambda: (Cnn(), torch.randn(1, 3, 16, 16)),
    "mlp": lambda: (Mlp(), torch.randn(2, 8)),
    "mlp_fp16": lambda: (Mlp().half(), torch.randn(2, 8).half()),
    "mlp_poisoned": lambda: (Mlp(poisoned=True), torch.randn(2, 8)),
    "narrow": lambda: (Narrow(), torch.randn(1, 32)),
    "wide": lambda: (Wide(), torch.randn(1, 32)),
    "key_frames": lambda: (KeyFrames(), torch.rand(64, 64)),
    "resnet": lambda: (networks.ResNet18(), torch.rand(1, 3, 32, 32)),
    "mobilenet": lambda: (networks.MobileNet(), torch.rand(1, 3, 32, 32)),
    "buffers": lambda: (networks.Buffers(), torch.ones(1, 4)),
    "mapped": lambda: (networks.Mapped(), torch.ones(3, 4)),
    "pooled": lambda: (networks.Pooled(), torch.ones(1, 3, 16, 16)),
    "branching": lambda: (Branching(), torch.ones(4)),
}


def quantize(module, example, is_dynamic=False):
    import executorch.kernels.quantized  # noqa: F401  (for what no delegate takes)
    from executorch.backends.xnnpack.quantizer import xnnpack_quantizer as xnnpack
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    config = xnnpack.get_symmetric_quantization_config(is_per_channel=True, is_dynamic=is_dynamic)
    graph = torch.export.export(module, (example,)).module()
    observed = prepare_pt2e(graph, xnnpack.XNNPACKQuantizer().set_global(config))
    observed(example)
    return convert_pt2e(observed)


def build(name):
    """The eager module and its example input. A name may end in `_int8`, and then in `_xnnpack`."""
    torch.manual_seed(0)
    module, example = RECIPES[name.removesuffix("_xnnpack").removesuffix("_int8")]()
    return quantize(module.eval(), example) if "_int8" in name else module.eval(), example


def save(module, example, path, xnnpack, etrecord=False):
    save_programs(torch.export.export(module, (example,)), path, xnnpack, etrecord)


def save_programs(programs, path, xnnpack, etrecord):
    program = to_edge_transform_and_lower(
        programs,
        partitioner=[XnnpackPartitioner()] if xnnpack else None,
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
        generate_etrecord=etrecord,
    ).to_executorch()
    if etrecord:
        program.get_etrecord().save(str(path.with_suffix(".etrecord")))
    path.write_bytes(program.buffer)


def export(name, path, etrecord=False):
    if name == "several_methods":
        export_several_methods(path)
    elif name == "random_networks":
        export_random_networks(path)
    elif name == "llm":
        export_llm(path)
    else:
        save(*build(name), path, name.endswith("_xnnpack"), etrecord)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("path", type=Path)
    arguments = parser.parse_args()
    export(arguments.name, arguments.path)
