"""Layers from each way of exporting. Every layer has a size of its own, which tells the truth."""

import copy
import json
import re
from collections import OrderedDict

import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.devtools import generate_etrecord
from executorch.exir import to_edge
from executorch.exir.backend.backend_api import to_backend
from executorch.exir.dialects._ops import ops
from executorch.exir.pass_base import ExportPass
from torch import nn

from tests.models.export import save_programs
from tests.support.programs import etfast, etfast_json

ROWS, IMAGE = torch.rand(4, 20), torch.rand(1, 3, 16, 16)


def exported(example, **layers):
    return torch.export.export(nn.Sequential(OrderedDict(layers)).eval(), (example,))


def mlp():
    return exported(ROWS, a=nn.Linear(20, 31), gelu=nn.GELU(), b=nn.Linear(31, 7))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pte"


def flags_after_run(path, *options, record=None):
    etfast("run", path, "--runs", 2, "-o", path.with_suffix(".etdp"), *options)
    record = (record or path).with_suffix(".etrecord")
    return (path.with_suffix(".etdp"), "--pte", path, "--etrecord", record)


def heavy_layers(path, *options):
    """The module of each convolution and product in turn, with the shape of its output."""
    flags = (*flags_after_run(path, *options), "--by", "instruction", "--sort", "order")
    return [
        (row["module"], json.loads(re.findall(r"\[.*?\]", row["shapes"])[-1]))
        for row in etfast_json("report", *flags)["rows"]
        if re.match("Convolution|Fully", row["name"])
    ]


class Parallel(nn.Module):
    """Its weights are of one size, and its layers are called in another order than used."""

    def __init__(self):
        super().__init__()
        self.q, self.k, self.v = (nn.Linear(20, 20) for _ in range(3))

    def forward(self, x):
        v, q, k = self.v(x[:3]), self.q(x[:1]), self.k(x[:2])
        return torch.cat([q, k, v])


def test_linear_layers_after_to_edge_and_to_backend(path):
    edge = to_edge(torch.export.export(Parallel(), (ROWS,)))
    before_lowering = copy.deepcopy(edge)
    program = edge.to_backend(XnnpackPartitioner()).to_executorch()
    generate_etrecord(str(path.with_suffix(".etrecord")), before_lowering, program)
    path.write_bytes(program.buffer)
    assert dict(heavy_layers(path)) == {"q": [1, 20], "k": [2, 20], "v": [3, 20]}


def test_a_batch_norm_that_stands_alone_is_not_taken_for_a_fused_one(path):
    layers = {"conv": nn.Conv2d(3, 5, 3), "fused": nn.BatchNorm2d(5), "pool": nn.MaxPool2d(2)}
    save_programs(exported(IMAGE, **layers, alone=nn.BatchNorm2d(5)), path, True, True)
    assert heavy_layers(path) == [("conv", [1, 14, 14, 5]), ("alone", [1, 7, 7, 5])]


def test_a_lone_method_of_another_name_and_odd_module_names(path):
    layers = {"k=3,s=1": nn.Linear(20, 31), "x;y": nn.Linear(31, 7)}
    save_programs({"encode": exported(ROWS, **layers)}, path, True, True)
    assert heavy_layers(path, "--method", "encode") == [("k=3,s=1", [4, 31]), ("x;y", [4, 7])]


def test_a_part_that_was_lowered_beforehand_lands_on_no_other_layer(path):
    edge = to_edge(exported(IMAGE, conv=nn.Conv2d(3, 3, 3, padding=1)))
    inner = to_backend("XnnpackBackend", edge.exported_program(), [])
    save_programs(
        exported(IMAGE, stem=nn.Conv2d(3, 3, 3, padding=1), inner=inner), path, True, True
    )
    assert [module for module, _ in heavy_layers(path)] == [None, None]
    assert "lowered before the ETRecord" in etfast("report", *flags_after_run(path)).stdout


def test_a_record_with_two_light_layers_swapped_is_refused(path):
    light, other = {"pool": nn.MaxPool2d(2), "act": nn.Sigmoid()}, path.with_name("other.pte")
    for file, layers in ((path, light), (other, dict(reversed(light.items())))):
        save_programs(exported(IMAGE, conv=nn.Conv2d(3, 5, 3), **layers), file, True, True)
    flags = flags_after_run(path, record=other)
    assert "does not match" in etfast("report", *flags, status=2).stderr


class GeluToSigmoid(ExportPass):
    def call_operator(self, op, args, kwargs, meta):
        if op == ops.edge.aten.gelu.default:
            return super().call_operator(ops.edge.aten.sigmoid.default, args[:1], {}, meta)
        return super().call_operator(op, args, kwargs, meta)


def test_an_operator_that_a_later_pass_replaced_loses_only_its_own_layer(path):
    edge = to_edge(mlp())
    before_the_pass = copy.deepcopy(edge)
    program = edge.transform([GeluToSigmoid()]).to_executorch()
    generate_etrecord(str(path.with_suffix(".etrecord")), before_the_pass, program)
    path.write_bytes(program.buffer)
    rows = etfast_json("report", *flags_after_run(path), "--by", "module")["rows"]
    assert {row["name"] for row in rows} == {"a", "b", "(not known)"}


def test_methods_that_look_alike_get_no_layers_until_one_is_chosen(path):
    other = exported(ROWS, x=nn.Linear(20, 31), gelu=nn.GELU(), y=nn.Linear(31, 7))
    save_programs({"forward": mlp(), "other": other}, path, False, True)
    dump, _, _, *record = flags_after_run(path, "--method", "other", "--tracer", "etdumpgen")

    def modules(*options):
        rows = etfast_json("report", dump, *record, "--by", "module", *options)["rows"]
        return {row["name"] for row in rows}

    assert modules() == {"(not known)"}
    assert modules("--method", "other") == {"x", "gelu", "y"}
