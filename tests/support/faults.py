"""Models with one fault each. `cured=True` makes the very change that the finding names."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from executorch.backends.xnnpack.partition.config.gemm_configs import LinearConfig
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import ExecutorchBackendConfig, to_edge, to_edge_transform_and_lower
from executorch.exir.passes.quantize_io_pass import QuantizeInputs, QuantizeOutputs
from torch import nn

from tests.models.export import Cnn, Transformer, quantize


@dataclass
class Fault:
    rule: str
    advice: str  # Words that the finding must have.
    export: Callable[[bool], bytes]


FAULTS: dict[str, Fault] = {}


def fault(rule, advice):
    def register(export):
        FAULTS[export.__name__] = Fault(rule, advice, export)
        return export

    return register


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def lower(module, example, *partitioners, **config):
    graph = torch.export.export(module, (example,))
    edge = to_edge_transform_and_lower(graph, partitioner=list(partitioners))
    return edge.to_executorch(ExecutorchBackendConfig(**config)).buffer


def pointwise(channels=16):
    return nn.Conv2d(channels, channels, 1)


def image():
    return torch.rand(1, 16, 64, 64)


@fault("constant_work", "do_quant_fusion_and_const_prop=True")
def transposed_weights(cured):
    return lower(Transformer(layers=1), torch.arange(4), do_quant_fusion_and_const_prop=cured)


class Masked(nn.Module):
    def __init__(self, keeps_mask):
        super().__init__()
        self.register_buffer("mask", self.make_mask() if keeps_mask else None)

    def make_mask(self):
        return torch.full((128, 128), -1.0).cumsum(0)

    def forward(self, x):
        return x + (self.make_mask() if self.mask is None else self.mask)


@fault("constant_work", "register_buffer")
def mask_made_in_each_run(cured):
    return lower(Masked(cured), torch.rand(128, 128), do_quant_fusion_and_const_prop=True)


@fault("not_delegated", "partitioner=[XnnpackPartitioner()]")
def no_partitioner(cured):
    return lower(Cnn(), torch.rand(1, 3, 16, 16), *[XnnpackPartitioner()] * cured)


@fault("not_delegated", "at the end of `partitioner=[...]`")
def narrow_partitioner(cured):
    first = XnnpackPartitioner(configs=[LinearConfig])
    return lower(Cnn(), torch.rand(1, 3, 16, 16), first, *[XnnpackPartitioner()] * cured)


@fault("not_delegated", "model.float()")
def float64(cured):
    dtype = torch.float32 if cured else torch.float64
    return lower(pointwise().to(dtype), torch.rand(1, 16, 8, 8, dtype=dtype), XnnpackPartitioner())


@fault("split_delegate", "operators that the backend takes")
def cube_between_layers(cured):
    cube = Function((lambda x: x * x * x) if cured else (lambda x: x**3))
    return lower(nn.Sequential(pointwise(), cube, pointwise()), image(), XnnpackPartitioner())


@fault("split_delegate", "per_op_mode=True")
def one_call_an_operator(cured):
    module = nn.Sequential(pointwise(), nn.Sigmoid(), pointwise(), pointwise())
    return lower(module, image(), XnnpackPartitioner(per_op_mode=not cured))


@fault("conversions", "QuantizeInputs")
def floats_in_and_out(cured):
    example = torch.rand(4096, 16)
    edge = to_edge(torch.export.export(quantize(nn.Linear(16, 16), example), (example,)))
    if cured:
        edge = edge.transform([QuantizeInputs(edge, [0]), QuantizeOutputs(edge, [0])])
    return edge.to_backend(XnnpackPartitioner()).to_executorch().buffer


@fault("conversions", "integer kernels")
def quantized_for_no_backend(cured):
    example = torch.rand(4, 128)
    module = quantize(nn.Sequential(nn.Linear(128, 128), nn.Linear(128, 128)), example)
    return lower(module, example, *[XnnpackPartitioner()] * cured)


@fault("conversions", "one dtype")
def casts_in_forward(cured):
    function = (lambda x: x * x) if cured else (lambda x: (x.double() * x.double()).float())
    return lower(Function(function), torch.rand(128, 128))


@fault("conversions", "torch.channels_last")
def channels_first(cured):
    layout = torch.channels_last if cured else torch.contiguous_format
    module, example = pointwise().to(memory_format=layout), image().to(memory_format=layout)
    return lower(module, example, XnnpackPartitioner())


@fault("conversions", "one layout")
def layout_changed_in_forward(cured):
    def changing(x):
        return torch.relu(x.to(memory_format=torch.channels_last))

    return lower(Function(torch.relu if cured else changing), image())


@fault("weight_bound", "is_dynamic=True")
def float_weights_for_one_row(cured):
    module, example = nn.Sequential(*(nn.Linear(1024, 1024) for _ in range(2))), torch.rand(1, 1024)
    module = quantize(module, example, is_dynamic=True) if cured else module
    return lower(module, example, XnnpackPartitioner())


@fault("framework_bound", "one operator on the whole tensor")
def loop_over_rows(cured):
    def by_row(x):
        return torch.stack([x[row] * x[row] for row in range(len(x))])

    return lower(Function((lambda x: x * x) if cured else by_row), torch.rand(24, 8))


def export_pair(name, folder):
    """The paths of the model with the fault, and of the one without."""
    paths = folder / f"{name}.pte", folder / f"{name}_cured.pte"
    for cured, path in zip((False, True), paths, strict=True):
        torch.manual_seed(0)
        path.write_bytes(FAULTS[name].export(cured))
    return paths
