"""`etfast memory`, against the runtime's MethodMeta and ExecuTorch's own account of lifetimes."""

import csv
import io
import operator

import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import ExecutorchBackendConfig, memory, to_edge, to_edge_transform_and_lower
from executorch.exir.backend.test.op_partitioner_demo import AddMulPartitionerDemo
from executorch.exir.passes import MemoryPlanningPass
from executorch.util.activation_memory_profiler import create_tensor_allocation_info

from tests.models.export import Mlp, build
from tests.support.models import model
from tests.support.programs import BUILD, etfast, etfast_json, notes, run


def saved(program, folder):
    path = folder / "model.pte"
    path.write_bytes(program.buffer)
    return path


def executorchs_live_bytes(program):
    """At each node that becomes an instruction."""
    graph = program.exported_program().graph
    return [
        sum(one.size_bytes for one in moment.allocations)
        for node, moment in zip(graph.nodes, create_tensor_allocation_info(graph), strict=True)
        if node.op == "call_function"
        and node.target not in (memory.alloc, memory.view, operator.getitem)
    ]


@pytest.mark.parametrize(
    "name", ["cnn", "resnet_xnnpack", "several_methods", "branching", "mapped", "buffers", "llm"]
)
def test_planned_bytes_are_the_runtimes(name):
    methods = etfast_json("memory", model(name))["methods"]
    assert methods
    for method in methods:
        printed = run(BUILD / "planned_bytes", model(name), method["method"]).stdout
        arenas = [int(line) for line in printed.split()]
        assert (method["arena_bytes"], method["planned_bytes"]) == (arenas, sum(arenas))
        assert method["has_unsure_lifetimes"] == (name in ("branching", "mapped"))
        assert method["has_unsure_lifetimes"] or 0 < method["peak_bytes"] <= sum(arenas)


class Products(torch.nn.Module):
    def forward(self, x):
        return torch.tanh(torch.sin(x) @ x + x) @ x + torch.cos(x)


@pytest.mark.parametrize(
    ("name", "partitioner"),
    [
        ("transformer", None),
        ("transformer", XnnpackPartitioner),
        ("mobilenet", None),
        ("products", AddMulPartitionerDemo),
    ],
)
def test_live_bytes_are_those_of_executorchs_profiler(name, partitioner, tmp_path):
    module, example = (Products(), torch.ones(8, 8)) if name == "products" else build(name)
    program = to_edge_transform_and_lower(
        torch.export.export(module, (example,)), partitioner=partitioner and [partitioner()]
    ).to_executorch()
    wanted, found = executorchs_live_bytes(program), etfast_json("memory", saved(program, tmp_path))
    assert [row["live_bytes"] for row in found["instructions"]] == wanted
    summary = found["summary"]
    assert (summary["peak_bytes"], summary["peak_instruction"]) == (
        max(wanted),
        wanted.index(max(wanted)),
    )
    assert sum(row["bytes"] for row in found["tensors"] if row["at_peak"]) == max(wanted)
    assert summary["above_peak_bytes"] == summary["planned_bytes"] - max(wanted)


def test_the_peak_and_the_weights_have_their_layers():
    path = model("cnn")
    found = etfast_json("memory", path, "--etrecord", path.with_suffix(".etrecord"))
    weights = {(row["module"], row["tensor"]): row["bytes"] for row in found["data"]}
    assert weights["classify", "float32[10,200]"] == 8000
    module, _ = build("cnn")
    assert found["summary"]["weight_bytes"] == sum(4 * one.numel() for one in module.parameters())
    assert ("conv1", "float32[1,8,14,14]") in [
        (row["module"], row["tensor"]) for row in found["tensors"] if row["at_peak"]
    ]


def test_caches_and_changed_buffers_are_state():
    found = etfast_json("memory", model("llm"))
    caches = [row["tensor"] for row in found["data"] if row["kind"] == "state"]
    assert caches == ["float32[1,128,2,32]"] * 4
    assert found["summary"]["state_bytes"] == 4 * 128 * 2 * 32 * 4
    assert found["summary"]["has_dynamic_shapes"]
    assert etfast_json("memory", model("buffers"))["summary"]["state_bytes"] == 12 * 16


def test_a_delegates_data_is_nearly_all_of_its_file():
    summary = etfast_json("memory", model("resnet_xnnpack"))["summary"]
    assert summary["delegate_bytes"] == pytest.approx(model("resnet_xnnpack").stat().st_size, 0.001)


def test_methods_add_up_and_can_be_chosen():
    path = model("several_methods")
    found = etfast_json("memory", path)
    planned = {one["method"]: one["planned_bytes"] for one in found["methods"]}
    assert found["summary"]["planned_bytes"] == sum(planned.values())
    assert found["summary"]["peak_bytes"] is None
    assert (
        etfast_json("memory", path, "--method", "embed")["summary"]["planned_bytes"]
        == planned["embed"]
    )
    assert "no method 'other'" in etfast("memory", path, "--method", "other", status=2).stderr


def test_weights_in_another_file_and_inputs_outside_the_plan_are_counted(tmp_path):
    config = ExecutorchBackendConfig(
        external_constants=True, memory_planning_pass=MemoryPlanningPass(alloc_graph_input=False)
    )
    program = to_edge(torch.export.export(Mlp(), (torch.rand(2, 8),))).to_executorch(config)
    found = etfast_json("memory", saved(program, tmp_path))
    assert (found["data"][0]["name"], found["data"][0]["bytes"]) == ("first.weight", 8 * 16 * 4)
    assert found["summary"]["unplanned_bytes"] == 2 * 8 * 4


def test_a_dump_adds_the_measured_peak_of_its_own_model(tmp_path):
    path, dump = model("resnet_xnnpack"), tmp_path / "run.etdp"
    etfast("run", path, "--runs", 2, "-o", dump)
    summary = etfast_json("memory", path, dump)["summary"]
    measured = etfast_json("report", dump)["peak_memory"]
    assert summary["measured_peak_bytes"] == measured["after_running_bytes"]
    # XNNPACK keeps a packed copy of the weights.
    assert summary["measured_packed_bytes"] > 0.9 * summary["delegate_bytes"]
    assert "of another model" in etfast("memory", model("cnn"), dump, status=2).stderr
    etfast("run", path, "--runs", 2, "--tracer", "etdumpgen", "-o", dump)
    assert "not_measured" in notes("memory", path, dump)


@pytest.mark.parametrize("by", ["tensor", "instruction", "data", "method"])
def test_every_format_has_the_same_rows_and_keeps_names_as_text(by, tmp_path):
    path = tmp_path / "odd.pte"
    path.write_bytes(model("cnn").read_bytes().replace(b"forward", b"=\x1b[1m<b"))
    rows = etfast_json("memory", path)[by if by == "data" else by + "s"]
    table = list(
        csv.DictReader(io.StringIO(etfast("memory", path, "--by", by, "--format", "csv").stdout))
    )
    assert [list(row) for row in table] == [list(row) for row in rows]
    assert table[0]["method"] == "'=\\x1b[1m<b"
    for name, shown in (("table", "=\\x1b[1m<b"), ("markdown", "`=\\x1b[1m<b`")):
        assert shown in etfast("memory", path, "--by", by, "--format", name).stdout
