"""Random small networks with one planted fault, which leaves their float results as they were."""

import random
from typing import NamedTuple

import torch
from torch import nn

from etfast import remedies

from .exports import Net, graph

KINDS = ("activation_outlier", "weight_outlier", "overflow")


class Planted(NamedTuple):
    network: nn.Module
    example: torch.Tensor
    kind: str
    culprit: str | None


def cnn(choose):
    """The network, its input, and the pairs of layers that have only a ReLU between them."""
    width, blocks = choose.choice((8, 16, 24)), []
    for _ in range(choose.randint(1, 3)):
        size, is_residual = choose.choice((1, 3)), choose.random() < 0.5
        first, second = (nn.Conv2d(width, width, n, padding=n // 2) for n in (3, size))
        for layer in (first, second):
            nn.init.kaiming_normal_(layer.weight)

        def forward(net, x, is_residual=is_residual):
            y = net.second(net.first(x).relu())
            return (y + x if is_residual else y).relu()

        blocks.append(Net(forward, first=first, second=second))
    network = nn.Sequential(nn.Conv2d(3, width, 3), nn.BatchNorm2d(width), *blocks)
    return network, torch.randn(1, 3, 14, 14), range(2, len(network))


def transformer(choose):
    width, length = choose.choice((16, 32)), choose.choice((16, 24))

    def forward(net, x):
        q, k, v = net.qkv(net.norm(x)).view(1, length, 3, 2, -1).permute(2, 0, 3, 1, 4)
        heads = (q @ k.transpose(2, 3) / width**0.5).softmax(-1) @ v
        x = x + net.out(heads.transpose(1, 2).flatten(2))
        return x + net.second(net.first(x).relu())

    def block():
        sizes = {"qkv": (1, 3), "out": (1, 1), "first": (1, 2), "second": (2, 1)}
        parts = {name: nn.Linear(a * width, b * width) for name, (a, b) in sizes.items()}
        for name in ("first", "second"):
            nn.init.kaiming_normal_(parts[name].weight)
        return Net(forward, norm=nn.LayerNorm(width), **parts)

    network = nn.Sequential(*(block() for _ in range(1 + (choose.random() < 0.2))))
    return network, torch.randn(1, length, width), range(len(network))


def plant(block, kind, channel):
    """Returns the name of the guilty layer."""
    first, second = block.first, block.second
    if kind == "weight_outlier":
        first.weight[channel], first.bias[channel] = 0, -1
        second.weight[:, channel] = 400 * second.weight.abs().max()
        return "second"
    channels, factor = (slice(None), 5e4) if kind == "overflow" else (channel, 600)
    first.bias[channel] = first.bias[channel].abs() + 1
    first.weight[channels] *= factor
    first.bias[channels] *= factor / 2 if kind == "overflow" else factor
    second.weight[:, channels] /= factor
    return "first"


def planted(seed, is_healthy=False):
    choose, kind = random.Random(seed), KINDS[seed % 3]
    torch.manual_seed(seed)
    network, example, places = (cnn, transformer)[seed % 2](choose)
    network.eval().requires_grad_(False)
    place = choose.choice(places)
    name = None if is_healthy else f"{place}.{plant(network[place], kind, choose.randrange(8))}"
    return Planted(network, example, kind, name)


def export(case, keep_float=()):
    """In float16 for an overflow, and otherwise in int8."""
    if case.kind == "overflow":
        return remedies.lower_to_xnnpack(graph(case.network.half(), case.example.half()))
    program = graph(case.network, case.example)
    return remedies.lower_to_xnnpack(remedies.static_int8(program, [case.example], keep_float))
