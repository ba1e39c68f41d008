"""Flops and bytes, their rates, and what bounds them."""

import re

import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from tests.models.export import build
from tests.python.test_language_models import WITH_PYTORCH
from tests.support.dumps import timed_runs
from tests.support.exports import Net, graph, save
from tests.support.faults import Function, lower
from tests.support.flops import etfasts_flops, pytorchs_flops
from tests.support.models import model, with_layers
from tests.support.programs import DEMO_MODEL, NEWEST, etfast, etfast_json, sdk


def rows_of(dump, path, *options):
    return etfast_json("report", dump, "--pte", path, *options)["rows"]


def saved(buffer, folder):
    (folder / "model.pte").write_bytes(buffer)
    return folder / "model.pte"


@pytest.mark.parametrize("backend", ["", "_xnnpack"])
@pytest.mark.parametrize("name", ["resnet", "mobilenet", "transformer"])
def test_flops_are_pytorchs_for_each_operator_and_module(name, backend, tmp_path):
    module, example = build(name)
    dump = tmp_path / "run.etdp"
    assert etfasts_flops(model(name + backend), dump) == pytorchs_flops(module, example)
    with FlopCounterMode(display=False) as counter:
        module(example)
    wanted = {
        path.partition(".")[2]: sum(counts.values())
        for path, counts in counter.get_flop_counts().items()
        if "." in path
    }
    rows = etfast_json("report", dump, *with_layers(name + backend), "--by", "module")["rows"]
    assert {row["module"]: row["flops"] for row in rows if row["flops"]} == wanted


@pytest.mark.parametrize("delegated", [False, True])
def test_convolutions_of_all_kinds(delegated, tmp_path):
    module = nn.Sequential(
        nn.ConvTranspose2d(4, 6, 3, stride=2),
        nn.Conv2d(6, 12, (3, 2), dilation=2, groups=3),
        nn.Conv2d(12, 24, 3, groups=12),
        nn.ConvTranspose2d(24, 4, 2, groups=2),
        nn.Flatten(2),
        nn.Conv1d(4, 5, 3, stride=2),
    )
    example = torch.rand(2, 4, 7, 9)
    path = saved(lower(module, example, *[XnnpackPartitioner()] * delegated), tmp_path)
    assert etfasts_flops(path, tmp_path / "run.etdp") == pytorchs_flops(module, example)


def test_quantizing_keeps_the_flops_and_shrinks_the_bytes(tmp_path):
    path, dump = model("cnn_int8_xnnpack"), tmp_path / "run.etdp"
    assert etfasts_flops(path, dump) == pytorchs_flops(*build("cnn"))
    (linear,) = (row for row in rows_of(dump, path) if row["name"].startswith("Fully Connected"))
    inputs, weights, scales, biases, outputs = 200, 200 * 10, 4 * 10, 4 * 10, 10
    assert linear["bytes"] == inputs + weights + scales + biases + outputs


def test_a_call_reads_a_shared_weight_for_each_use(tmp_path):
    module = nn.Sequential(*[nn.Linear(16, 16, bias=False)] * 3)
    path = saved(lower(module, torch.rand(1, 16), XnnpackPartitioner()), tmp_path)
    etfast("run", path, "--runs", 2, "-o", tmp_path / "run.etdp")
    call = rows_of(tmp_path / "run.etdp", path)[0]
    assert (call["flops"], call["bytes"]) == (3 * 2 * 256, 3 * 1024 + 2 * 64)


def test_bytes_are_those_that_an_operator_needs(tmp_path):
    table = torch.rand(1000, 8)
    module = Function(lambda x: (nn.functional.embedding(x, table)[:2] * 3).double())
    path = saved(lower(module, torch.arange(5), do_quant_fusion_and_const_prop=True), tmp_path)
    etfast("run", path, "--runs", 2, "-o", tmp_path / "run.etdp")
    rows = rows_of(tmp_path / "run.etdp", path, "--by", "instruction", "--sort", "order")
    assert [row["bytes"] for row in rows] == [5 * 8 + 2 * 160, 2 * 64, 2 * 64 + 4, 64 + 128]
    assert {row["flops"] for row in rows} == {None}


def test_attention_counts_the_keys_up_to_its_position(tmp_path, write):
    from executorch.extension.llm.custom_ops import custom_ops  # noqa: F401

    cache = torch.rand(1, 64, 2, 8)
    module = Function(lambda q: torch.ops.llama.custom_sdpa(q, cache, cache + 1, 12, None, 0, True))
    path = saved(
        lower(module, torch.rand(1, 4, 2, 8), do_quant_fusion_and_const_prop=True), tmp_path
    )
    (row,) = rows_of(write(*timed_runs([[("custom_sdpa.out", 1000)]])), path)
    queries, keys = torch.rand(1, 2, 4, 8), torch.rand(1, 2, 16, 8)
    wanted = pytorchs_flops(lambda q: (q @ keys.mT) @ keys, queries)
    assert (row["flops"], row["bytes"]) == (sum(wanted), 2 * queries.nbytes + 2 * keys.nbytes)


def test_a_model_for_cortex_m_has_its_work_and_memory(tmp_path, write):
    # The backend's own module needs Arm's tools, so its two schemas are declared here.
    library = torch.library.Library("cortex_m", "DEF")
    schemas = (sdk(NEWEST) / "backends/cortex_m/ops/operators.yaml").read_text()
    for name in ("quantized_conv2d", "quantized_depthwise_conv2d"):
        inputs, rest = re.search(rf"::{name}\.out\((.*)(, \*, .*)", schemas).groups()
        library.define(f"{name}({inputs}) -> Tensor")
        library.define(f"{name}.out({inputs}{rest}")
        library.impl(name, lambda x, *_: x.new_empty(1, 6, x.size(2) - 2, x.size(3) - 2), "Meta")

    def integers(*sizes):
        return torch.ones(sizes, dtype=torch.int8)

    weights, depthwise = integers(6, 3, 3, 4), integers(1, 3, 3, 6)
    scales, window = torch.ones(6, dtype=torch.int32), ([1, 1], [0, 0], [1, 1])

    def layers(x):
        rest = (0, 0, scales, scales, -128, 127, torch.empty(0, dtype=torch.uint8))
        x = torch.ops.cortex_m.quantized_conv2d(x, weights, None, *window, *rest)
        return torch.ops.cortex_m.quantized_depthwise_conv2d(x, depthwise, None, *window, 1, *rest)

    example = integers(1, 4, 9, 9)
    path = saved(lower(Function(layers), example), tmp_path)
    steps = etfast_json("memory", path)["instructions"]
    run = [(step["operator"].partition("::")[2], 1000) for step in steps]
    rows = rows_of(write(*timed_runs([run])), path)
    in_float = nn.Sequential(nn.Conv2d(4, 6, 3), nn.Conv2d(6, 6, 3, groups=6))
    flops = sorted(row["flops"] for row in rows if row["flops"])
    assert flops == pytorchs_flops(in_float, example.float())
    assert max(step["live_bytes"] for step in steps) == 4 * 9 * 9 + 6 * 7 * 7


def test_work_is_null_where_it_depends_on_values_or_the_model_is_not_given(tmp_path):
    dump = tmp_path / "run.etdp"
    options = ("--prompt-tokens", 4, "--new-tokens", 2, "--runs", 2, "-o", dump)
    etfast("run", model("llm"), *options, env=WITH_PYTORCH)
    rows = rows_of(dump, model("llm"))
    assert {row["flops"] for row in rows if "sdpa" in row["operator"]} == {None}
    assert min(row["flops"] for row in rows if "Fully Connected" in row["name"]) > 0
    assert {row["bytes"] for row in etfast_json("report", dump)["rows"]} == {None}
    assert "pass the model" in etfast("report", dump, "--work", status=2).stderr


def test_an_operator_with_no_formula_has_no_work(tmp_path, write):
    path = saved(model("cnn").read_bytes().replace(b"aten::addmm", b"mine::addmm"), tmp_path)
    names = ["convolution", "relu", "max_pool2d_with_indices", "convolution", "relu"]
    names += ["permute_copy", "addmm"]
    rows = rows_of(write(*timed_runs([[(f"{name}.out", 1000) for name in names]])), path)
    assert [row["operator"] for row in rows if row["bytes"] is None] == ["mine::addmm.out"]


@pytest.fixture(scope="module")
def two_products(tmp_path_factory):
    """Of 2 * 64**3 flops on 48 KiB, and then of 2 * 64**2 on 16.5 KiB."""
    square, column = torch.rand(64, 64), torch.rand(64, 1)
    buffer = lower(Function(lambda x: x @ square @ column), torch.rand(64, 64))
    return saved(buffer, tmp_path_factory.mktemp("products"))


def test_rates_and_bounds_leave_stalls_out(two_products, write):
    runs = [[("mm.out", 16_384), ("mm.out", 4_096)]] * 20
    dump = write(*timed_runs([*runs, [("mm.out", 9_000_000), ("mm.out", 4_096)], *runs]))

    def figures(*options):
        rows = rows_of(dump, two_products, "--by", "instruction", *options)
        keys = ("flops", "bytes", "gflop_per_s", "gb_per_s", "bound", "peak_percent", "peak_source")
        return [[row[key] for key in keys] for row in rows]

    square, column = figures("--peak-gflops", 64, "--peak-bandwidth", 16.5)
    assert square == pytest.approx([2 * 64**3, 49152, 32, 3, "compute", 50, "given"])
    assert column == pytest.approx([2 * 64**2, 16896, 2, 4.125, "memory", 25, "given"])
    # The first is the run's best in flops, and too near its best in bytes to tell.
    assert [row[4:] for row in figures()] == [
        [None, pytest.approx(100), "run"],
        ["memory", pytest.approx(100), "run"],
    ]
    assert (
        "~100%"
        in etfast("report", dump, "--pte", two_products, "--work", "--by", "instruction").stdout
    )
    assert "above 0" in etfast("report", dump, "--peak-gflops", 0, status=2).stderr


def test_measured_peaks_stay_with_their_count_of_threads(two_products, tmp_path):
    dump, converted = tmp_path / "run.etdp", tmp_path / "converted.etdp"
    printed = etfast("run", two_products, "--peaks", "--threads", "1,2", "-o", dump).stdout
    assert printed.count("GFLOP/s in float32") == 2
    etfast("convert", dump, "-o", converted)
    reports = [etfast_json("report", one, "--pte", two_products) for one in (dump, converted)]
    peaks = [[group["peak_gflop_per_s"] for group in report["labels"]] for report in reports]
    assert peaks[0] == peaks[1]
    for row in reports[0]["rows"]:
        assert row["peak_source"] == "measured"
        assert row["peak_percent"] >= 99.99 * row["gflop_per_s"] / peaks[0][row["group"]]
    etfast("run", two_products, "-o", converted)
    mixed = etfast_json("report", dump, converted, "--pte", two_products)
    assert {row["peak_source"] for row in mixed["rows"]} == {"run"}
    assert (
        "needs --tracer etfast"
        in etfast("run", DEMO_MODEL, "--peaks", "--tracer", "none", status=2).stderr
    )


@pytest.mark.parametrize("xnnpack", [False, True])
def test_dynamic_shapes_get_the_flops_of_the_sizes_that_ran(xnnpack, tmp_path):
    def forward(self, x):
        hidden = self.first(self.convolution(x).flatten(2).transpose(1, 2))
        return (hidden @ hidden.transpose(1, 2)).softmax(-1) @ self.last(hidden)

    layers = {"first": nn.Linear(8, 16), "last": nn.Linear(16, 4)}
    module = Net(forward, convolution=nn.Conv2d(3, 8, 3, padding=1), **layers)
    height = ({2: torch.export.Dim("height", min=2, max=64)},)
    program = graph(module, torch.rand(1, 3, 8, 4), dynamic=height)
    path, dump = save(tmp_path / "model.pte", program, xnnpack=xnnpack), tmp_path / "run.etdp"
    for rows in (5, 12):
        wanted = pytorchs_flops(module, torch.rand(1, 3, rows, 4))
        assert etfasts_flops(path, dump, "--shape", f"1,3,{rows},4") == wanted


def test_a_diffs_dump_has_the_sizes_of_each_dynamic_method(tmp_path):
    rows = {0: torch.export.Dim("rows", max=16)}
    methods = {
        name: graph(nn.Linear(8, outputs), torch.rand(4, 8), dynamic=rows)
        for name, outputs in (("first", 2), ("second", 3))
    }
    path, dump = save(tmp_path / "model.pte", methods), tmp_path / "after.etdp"
    etfast("diff", path, path, "--runs", 3, "--seconds", 0.001, "--save-after", dump)
    found = etfast_json("report", dump, "--pte", path)["rows"]
    assert {row["flops"] for row in found if row["kind"] == "inner"} == {256 * 2, 256 * 3}
