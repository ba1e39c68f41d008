"""Whether a model fits: all the RAM and flash that it needs."""

import re
import struct

import pytest
import torch
from executorch.exir import ExecutorchBackendConfig, to_edge
from executorch.exir._serialize._program import deserialize_pte_binary, serialize_pte_binary
from executorch.exir.schema import DeviceType, NonConstBufferDevice
from torch import nn

from tests.models import networks
from tests.support.exports import Net, graph, lowered, save
from tests.support.models import model
from tests.support.programs import SDK, build_program, etfast, etfast_json, run


def summary(*arguments):
    return etfast_json("memory", *arguments)["summary"]


def test_the_method_allocator_is_within_two_percent_of_the_runtimes(tmp_path):
    program = build_program("method_allocator", SDK, tmp_path / "load")
    image, rows = torch.rand(1, 8, 12, 12), ({0: torch.export.Dim("rows", max=9)},)
    methods = {
        f"seed{seed}": torch.export.export(networks.random_network(seed), (image,))
        for seed in range(4)
    }
    lists = Net(
        lambda _, x: nn.functional.gelu(
            torch.cat([x, x[:, torch.arange(2)]], 1), approximate="tanh"
        )
    )
    methods["lists"] = graph(lists, torch.rand(4, 3), dynamic=rows)
    paths = [
        save(tmp_path / "m.pte", methods, xnnpack=False),
        *map(model, ("branching", "transformer")),
    ]
    for path in paths:
        taken = dict(map(str.split, run(program, path).stdout.splitlines()))
        found = {
            one["method"]: one["method_allocator_bytes"]
            for one in etfast_json("memory", path)["methods"]
        }
        assert found == pytest.approx({name: int(size) for name, size in taken.items()}, rel=0.02)


def test_the_totals_lead_and_pointers_may_be_narrow():
    wide, narrow = (summary(model("cnn"), *flags) for flags in ((), ("--pointer-bits", 32)))
    assert 0.5 < narrow["method_allocator_bytes"] / wide["method_allocator_bytes"] < 0.8
    assert wide["ram_bytes"] == wide["planned_bytes"] + wide["method_allocator_bytes"]
    assert wide["flash_bytes"] == model("cnn").stat().st_size
    assert re.match(r".*\n\nRAM .*\n(.*\n)*?flash ", etfast("memory", model("cnn")).stdout)


def edited(path, program, edit):
    file = deserialize_pte_binary(program.buffer)
    edit(file.program)
    path.write_bytes(bytes(serialize_pte_binary(file)))
    return path


def test_ethos_us_scratch_counts(tmp_path):
    def block(name, data):
        return struct.pack("<16sI12x", name, len(data)) + data + bytes(-len(data) % 16)

    def edit(program):
        blocks = [(b"vela_bin_stream", b""), (b"cmd_data", b"scratch_size" * 3)]
        blocks += [(b"scratch_size", struct.pack("<I", 1_509_584)), (b"vela_end_stream", b"")]
        program.execution_plan[0].delegates[0].id = "EthosUBackend"
        program.backend_delegate_data[0].data = b"".join(block(*one) for one in blocks)

    found = summary(
        edited(tmp_path / "m.pte", lowered(graph(nn.Linear(8, 8), torch.rand(1, 8))), edit)
    )
    assert (found["scratch_bytes"], found["pointer_bits"]) == (1_509_584, 32)
    assert (
        found["ram_bytes"] == 1_509_584 + found["planned_bytes"] + found["method_allocator_bytes"]
    )
    assert summary(model("cnn_xnnpack"))["scratch_bytes"] is None


def test_an_accelerators_arena_is_not_the_hosts_ram(tmp_path):
    def edit(program):
        program.execution_plan[0].non_const_buffer_sizes.append(1 << 20)
        program.execution_plan[0].non_const_buffer_device = [
            NonConstBufferDevice(2, DeviceType.CUDA)
        ]

    found = summary(edited(tmp_path / "m.pte", lowered(graph(nn.Tanh(), torch.rand(8))), edit))
    assert (found["device_bytes"], found["ram_bytes"] < 2000) == (1 << 20, True)


def test_a_cache_that_methods_share_counts_once(tmp_path):
    module = Net(lambda self, x: self.cache.add_(x).sum(), cache=torch.zeros(1 << 18))
    methods = {name: graph(module, torch.ones(1)) for name in ("prefill", "decode")}
    shared, apart = (
        summary(save(tmp_path / "m.pte", methods, xnnpack=False, share_mutable_buffers=shares))
        for shares in (True, False)
    )
    assert (shared["state_bytes"], apart["state_bytes"]) == (1 << 20, 2 << 20)
    assert apart["ram_bytes"] - shared["ram_bytes"] == pytest.approx(1 << 20, abs=256)


def test_weights_in_a_ptd_file_are_told_from_those_in_the_model(tmp_path):
    program = graph(
        Net(
            lambda self, x: self.out(self.embed(x)),
            embed=nn.Embedding(64, 32),
            out=nn.Linear(32, 256),
        ),
        torch.arange(4),
    )
    kernels = to_edge(program).to_executorch(ExecutorchBackendConfig(external_constants=True))
    (tmp_path / "kernels.pte").write_bytes(kernels.buffer)
    for node in program.graph.find_nodes(op="placeholder"):
        node.meta.setdefault("custom", {})["delegate_constant_tag"] = "weights"
    for path, wanted in (
        (tmp_path / "kernels.pte", 64 * 32 + 33 * 256),
        (save(tmp_path / "m.pte", program), 33 * 256),
    ):
        found = etfast_json("memory", path)
        assert found["summary"]["external_bytes"] == 4 * wanted
        assert found["summary"]["flash_bytes"] == path.stat().st_size + 4 * wanted
    assert {row["kind"]: row["file"] for row in found["data"]} == {
        "weight": ".pte",
        "delegate": ".ptd",
    }


def test_a_measured_peak_names_the_files_pages_and_the_packed_weights(tmp_path):
    path = save(tmp_path / "m.pte", graph(nn.Linear(2048, 2048), torch.rand(1, 2048)))
    etfast("run", path, "--runs", 2, "-o", tmp_path / "run.etdp")
    found = summary(path, tmp_path / "run.etdp")
    for key in ("measured_file_bytes", "measured_packed_bytes"):
        assert found[key] == pytest.approx(16 << 20, rel=0.05)
    assert found["measured_rest_bytes"] < 8 << 20


def test_a_small_shape_takes_no_memory_for_its_bound(tmp_path):
    rows = ({0: torch.export.Dim("rows", max=1 << 20)},)
    program = graph(Net(lambda _, x: x.sum()), torch.rand(4, 256), dynamic=rows)
    path = save(tmp_path / "m.pte", program, xnnpack=False, alloc_graph_input=False)
    etfast("run", path, "--shape", "4,256", "-o", tmp_path / "run.etdp")
    assert summary(path, tmp_path / "run.etdp")["measured_peak_bytes"] < 100 << 20
