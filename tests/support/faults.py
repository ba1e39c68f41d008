"""Models with one fault each. `cured=True` makes the very change that the finding names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from executorch.backends.xnnpack.partition.config.gemm_configs import LinearConfig
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import (
    EdgeCompileConfig,
    ExecutorchBackendConfig,
    to_edge,
    to_edge_transform_and_lower,
)
from executorch.exir.passes.quantize_io_pass import QuantizeInputs, QuantizeOutputs
from torch import nn
from torch.nn import functional

import etfast
from etfast import remedies
from tests.models.export import Cnn, Transformer, quantize

from .exports import Net, convolutions, graph


@dataclass
class Fault:
    rule: str
    advice: str  # Words that the finding must have.
    export: Callable[[bool], bytes]
    least_db: float | None  # None where the cure changes the inputs or the outputs.


FAULTS: dict[str, Fault] = {}


def fault(rule, advice, least_db=80):
    def register(export):
        FAULTS[export.__name__] = Fault(rule, advice, export, least_db)
        return export

    return register


def plain_export(program, xnnpack):
    config, partitioner = EdgeCompileConfig(_check_ir_validity=False), [XnnpackPartitioner()]
    edge = to_edge_transform_and_lower(
        program, partitioner=partitioner * xnnpack, compile_config=config
    )
    return edge.to_executorch()


def remedied(rule, call, least_db=80, xnnpack=True):
    """The cure is the very code that the finding quotes. `make` gives a module and its inputs."""
    code = f"etfast.remedies.{call}"

    def register(make):
        def export(cured):
            module, *example = make()
            result = torch.export.export(module.eval(), tuple(example))
            if cured:
                names = {"program": result, "inputs": [tuple(example)], "partitioner": None}
                result = eval(code, {"etfast": etfast, **names})
            is_lowered = not isinstance(result, torch.export.ExportedProgram)
            return (result if is_lowered else plain_export(result, xnnpack)).buffer

        FAULTS[make.__name__] = Fault(rule, f"`{code}`", export, least_db)
        return make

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


def signed(*shape):
    """Like the inputs that `diff` makes up."""
    return torch.rand(*shape) * 2 - 1


@remedied("constant_work", "fold_transposes(program, partitioner)", xnnpack=False)
def transposed_weights():
    return Transformer(layers=1), torch.arange(4)


@remedied("constant_work", "fold_constants(program)", xnnpack=False)
def mask_made_in_each_run():
    return Function(lambda x: x + torch.full((128, 128), -1.0).cumsum(0)), signed(128, 128)


@remedied("constant_work", "fold_constants(program)")
def table_resized_through_a_delegate():
    def forward(self, x):
        grid = functional.interpolate(self.table * 0.5, size=(8, 8), mode="bicubic")
        return self.project(x) + grid.flatten(2).transpose(1, 2)

    return Net(forward, table=signed(1, 32, 9, 9), project=nn.Linear(8, 32)), signed(1, 64, 8)


@remedied("not_delegated", "lower_to_xnnpack(program)", xnnpack=False)
def no_partitioner():
    return Cnn(), signed(1, 3, 16, 16)


@remedied("not_delegated", "lower_to_xnnpack(program)", least_db=30)
def bfloat16():
    return nn.Linear(256, 256).bfloat16(), signed(8, 256).bfloat16()


def attention(**options):
    def forward(self, x):
        q, k, v = self.qkv(x).view(1, 64, 3, 2, 16).permute(2, 0, 3, 1, 4)
        return self.out(functional.scaled_dot_product_attention(q, k, v, **options))

    return Net(forward, qkv=nn.Linear(32, 96), out=nn.Linear(16, 16)), signed(1, 64, 32)


@remedied("split_delegate", "plain_attention(program)")
def whole_attention():
    return attention()


@remedied("split_delegate", "xnnpack_passes(program)")
def expanded_to_the_same_shape():
    def forward(self, x):
        return self.last(self.first(x).expand(512, 16))

    return Net(forward, first=nn.Linear(16, 16), last=nn.Linear(16, 16)), signed(512, 16)


@remedied("conversions", "lower_to_xnnpack(program)", least_db=30, xnnpack=False)
def quantized_for_no_backend():
    module = quantize(nn.Sequential(nn.Linear(128, 128), nn.Linear(128, 128)), signed(4, 128))
    module.eval = lambda: module
    return module, signed(4, 128)


@remedied("conversions", "channels_last_inputs(program)")
def channels_first():
    return pointwise(), image()


@remedied("weight_bound", "dynamic_int8(program)", least_db=30)
def float_weights_for_one_row():
    return nn.Sequential(nn.Linear(512, 512), nn.Linear(512, 512)), signed(1, 512)


@remedied("weight_bound", "static_int8(program, inputs)", least_db=20)
def convolutions_of_few_pixels():
    return convolutions(128, 128, 128), signed(1, 128, 2, 2)


@remedied("weight_bound", "static_int8(program, inputs)", least_db=20)
def convolution_of_few_samples():
    return nn.Conv1d(256, 256, 3), signed(1, 256, 6)


@remedied("compute_bound", "static_int8(program, inputs)", least_db=20)
def convolutions_of_many_pixels():
    return convolutions(3, 32, 32), signed(1, 3, 48, 48)


@remedied("compute_bound", "static_int8(program, inputs)", least_db=20)
def convolution_of_many_samples():
    return nn.Conv1d(128, 128, 3), signed(1, 128, 400)


@remedied("compute_bound", "dynamic_int8(program)", least_db=30)
def linear_layer_of_many_rows():
    return nn.Linear(256, 256), signed(256, 256)


def in_16_bits(module, example, quantize_program):
    if not quantize_program:
        return lower(module.half(), example.half(), XnnpackPartitioner())
    program = quantize_program(torch.export.export(module.eval(), (example,)))
    return plain_export(program, xnnpack=True).buffer


@fault("weight_bound", "quantize that: `etfast.remedies.dynamic_int8(program)`", least_db=None)
def linear_layer_in_16_bits(cured):
    return in_16_bits(nn.Linear(512, 512), signed(1, 512), cured and remedies.dynamic_int8)


@fault("weight_bound", "that: `etfast.remedies.static_int8(program, inputs)`", least_db=None)
def convolutions_in_16_bits(cured):
    module, example = convolutions(128, 128, 128), signed(1, 128, 2, 2)
    return in_16_bits(module, example, cured and partial(remedies.static_int8, inputs=[example]))


@fault("all_logits", "`hidden[:, -1:]`", least_db=None)
def logits_for_every_position(cured):
    def forward(self, tokens):
        hidden = self.embed(tokens)
        return self.head(hidden[:, -1:] if cured else hidden)

    module = Net(forward, embed=nn.Embedding(100, 32), head=nn.Linear(32, 4000))
    tokens, length = torch.ones(1, 8, dtype=torch.long), {1: torch.export.Dim("n", max=64)}
    return plain_export(graph(module, tokens, dynamic=(length,)), True).buffer


@fault("whole_cache", "`torch.ops.llama.update_cache` and `torch.ops.llama.custom_sdpa`")
def attention_over_the_whole_cache(cured):
    from executorch.extension.llm.custom_ops import custom_ops  # noqa: F401

    def plain(self, token, position):
        q, k, v = self.qkv(self.embed(token)).view(1, 1, 3, 2, 32).permute(2, 0, 3, 1, 4)
        self.keys[:, :, position], self.values[:, :, position] = k, v
        mask = (torch.arange(1024) <= position)[None]
        return functional.scaled_dot_product_attention(q, self.keys, self.values, mask).flatten(1)

    def custom(self, token, position):
        q, k, v = self.qkv(self.embed(token)).view(1, 1, 3, 2, 32).unbind(2)
        start = position[0].item()
        torch.ops.llama.update_cache(k, self.keys, start)
        torch.ops.llama.update_cache(v, self.values, start)
        heads = torch.ops.llama.custom_sdpa(q, self.keys, self.values, start, None, 0, True)
        return heads.flatten(1)

    shape = (1, 1024, 2, 32) if cured else (1, 2, 1024, 32)
    layers = {"embed": nn.Embedding(100, 64), "qkv": nn.Linear(64, 192)}
    module = Net(
        custom if cured else plain, keys=torch.zeros(shape), values=torch.zeros(shape), **layers
    )
    module.requires_grad_(False)
    return plain_export(
        graph(module, torch.ones(1, 1, dtype=torch.long), torch.arange(1)), True
    ).buffer


@fault("not_delegated", "at the end of `partitioner=[...]`")
def narrow_partitioner(cured):
    first = XnnpackPartitioner(configs=[LinearConfig])
    return lower(Cnn(), torch.rand(1, 3, 16, 16), first, *[XnnpackPartitioner()] * cured)


@fault("not_delegated", "model.float()", least_db=None)
def float64(cured):
    dtype = torch.float32 if cured else torch.float64
    return lower(pointwise().to(dtype), torch.rand(1, 16, 8, 8, dtype=dtype), XnnpackPartitioner())


@fault("split_delegate", "`x * x * x`")
def cube_between_layers(cured):
    cube = Function((lambda x: x * x * x) if cured else (lambda x: x**3))
    return lower(nn.Sequential(pointwise(), cube, pointwise()), image(), XnnpackPartitioner())


@fault("split_delegate", "per_op_mode=True")
def one_call_an_operator(cured):
    module = nn.Sequential(pointwise(), nn.Sigmoid(), pointwise(), pointwise())
    return lower(module, image(), XnnpackPartitioner(per_op_mode=not cured))


@fault("conversions", "QuantizeInputs", least_db=None)
def floats_in_and_out(cured):
    example = torch.rand(4096, 16)
    edge = to_edge(torch.export.export(quantize(nn.Linear(16, 16), example), (example,)))
    if cured:
        edge = edge.transform([QuantizeInputs(edge, [0]), QuantizeOutputs(edge, [0])])
    return edge.to_backend(XnnpackPartitioner()).to_executorch().buffer


@fault("conversions", "one dtype")
def casts_in_forward(cured):
    function = (lambda x: x * x) if cured else (lambda x: (x.double() * x.double()).float())
    return lower(Function(function), torch.rand(128, 128))


@fault("conversions", "one layout")
def layout_changed_in_forward(cured):
    def changing(x):
        return torch.relu(x.to(memory_format=torch.channels_last))

    return lower(Function(torch.relu if cured else changing), image())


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
