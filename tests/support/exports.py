"""Small models that a test exports for itself."""

import itertools
import struct

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import EdgeCompileConfig, ExecutorchBackendConfig, to_edge_transform_and_lower
from executorch.exir.passes import MemoryPlanningPass
from torch import nn


class Net(nn.Module):
    """Its `forward` is a function of the module and the inputs. Tensors become buffers."""

    def __init__(self, function, **members):
        super().__init__()
        self.function = function
        for name, member in members.items():
            if isinstance(member, nn.Module):
                setattr(self, name, member)
            else:
                self.register_buffer(name, member)

    def forward(self, *inputs):
        return self.function(self, *inputs)


def convolutions(*channels):
    layers = []
    for before, after in itertools.pairwise(channels):
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.ReLU()]
        nn.init.kaiming_normal_(layers[-2].weight)
    return nn.Sequential(*layers)


def graph(module, *inputs, dynamic=None):
    return torch.export.export(module, inputs, dynamic_shapes=dynamic and (dynamic,))


def lowered(graphs, *, xnnpack=True, record=False, constants=None, **planning):
    edge = to_edge_transform_and_lower(
        graphs,
        partitioner=[XnnpackPartitioner()] if xnnpack else None,
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
        constant_methods=constants,
        generate_etrecord=record,
    )
    planner = MemoryPlanningPass(**planning)
    return edge.to_executorch(
        ExecutorchBackendConfig(
            memory_planning_pass=planner, emit_mutable_buffer_names=bool(planning)
        )
    )


def save(path, graphs, **options):
    """With `record=True`, the ETRecord lies beside the model."""
    program = lowered(graphs, **options)
    path.write_bytes(program.buffer)
    if options.get("record"):
        program.get_etrecord().save(str(path.with_suffix(".etrecord")))
    return path


def with_record(path):
    return path, "--etrecord", path.with_suffix(".etrecord")


def without_headers(path):
    """Gives XNNPACK's blobs the old form, which the runtime takes and the patcher does not."""
    data = bytearray(path.read_bytes())
    while (at := data.find(b"XH00") - 4) >= 0:
        offset, size = struct.unpack_from("<2I", data, at + 10)
        data[at : at + size] = data[at + offset : at + offset + size]
    path.write_bytes(data)
    return path
