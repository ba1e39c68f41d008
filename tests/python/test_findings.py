"""Each rule finds its fault, and its advice cures that."""

import re

import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from torch import nn

from tests.models.export import save_programs
from tests.python.test_language_models import WITH_PYTORCH
from tests.support.dumps import MS, block, delegate, execute, kernel, span, timed_runs, value
from tests.support.exports import Net, graph, save, with_record
from tests.support.faults import (
    FAULTS,
    Function,
    export_pair,
    image,
    lower,
    pointwise,
    whole_attention,
)
from tests.support.models import model, with_layers
from tests.support.programs import DEMO_MODEL, etfast, etfast_json, notes


def findings_of(path, dump, *options):
    """Without `unstable`, which is about this machine."""
    etfast("run", path, "-o", dump, *options, env=WITH_PYTORCH)
    findings = etfast_json("report", dump, "--pte", path)["findings"]
    return [one for one in findings if one["rule"] != "unstable"]


def found_with_layers(folder, module, *inputs, dynamic=None, options=(), xnnpack=True):
    program = graph(module.eval(), *inputs, dynamic=dynamic)
    path = save(folder / "model.pte", program, record=True, xnnpack=xnnpack)
    findings = etfast_json("run", *with_record(path), "--runs", 20, *options)["findings"]
    return {one["rule"]: one for one in reversed(findings)}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_and_the_advice_cures_it(name, tmp_path):
    fault, paths = FAULTS[name], export_pair(name, tmp_path)
    before, after = (
        [
            one
            for one in findings_of(path, tmp_path / "run.etdp", "--threads", 1, "--runs", 30)
            if one["rule"] == fault.rule and fault.advice in one["advice"]
        ]
        for path in paths
    )
    assert (len(before), after) == (1, [])
    assert 2 <= before[0]["max_gain_percent"] <= 100
    assert before[0]["instruction"] is not None
    remedy = re.match(r"`etfast.remedies.(\w+)", fault.advice)
    assert before[0]["remedy"] == (remedy and remedy[1])
    if fault.least_db:
        limits = ("--fail-below-snr", fault.least_db, "--runs", 1, "--seconds", 0.01)
        assert etfast_json("diff", *paths, *limits, env=WITH_PYTORCH)["outputs"]


def test_a_finding_and_its_rows_name_the_pytorch_call(tmp_path):
    found = found_with_layers(tmp_path, *whole_attention())["split_delegate"]
    assert found["origin"] == "scaled_dot_product_attention"
    report = etfast_json("run", *with_record(tmp_path / "model.pte"), "--by", "instruction")
    origins = {row["origin"] for row in report["rows"] if "where" in row["name"]}
    assert origins == {"scaled_dot_product_attention"}


def test_a_product_with_a_parameter_is_told_to_become_a_linear_layer(tmp_path):
    weight, x = torch.rand(512, 512), torch.rand(1, 512)
    found = found_with_layers(tmp_path, Net(lambda self, x: x @ self.weight, weight=weight), x)
    assert "Write it with `torch.nn.Linear`" in found["weight_bound"]["advice"]
    assert found["weight_bound"]["remedy"] is None
    found = found_with_layers(tmp_path, nn.Linear(512, 512), x)
    assert found["weight_bound"]["remedy"] == "dynamic_int8"


def test_a_recurrent_layer_has_no_known_cure_with_or_without_its_etrecord(tmp_path):
    found = found_with_layers(tmp_path, nn.LSTM(16, 128, batch_first=True), torch.rand(1, 4, 16))
    bare = findings_of(tmp_path / "model.pte", tmp_path / "run.etdp")
    for one in (found["weight_bound"], *(one for one in bare if one["rule"] == "weight_bound")):
        assert (one["remedy"], "No cure is known" in one["advice"]) == (None, True)


def test_grey_images_are_not_told_to_become_channels_last(tmp_path):
    assert "conversions" not in found_with_layers(tmp_path, nn.Conv2d(1, 16, 1), image()[:, :1])


def test_a_bound_far_above_the_inputs_is_found_and_a_lower_one_saves_memory(tmp_path):
    def with_bound(most):
        rows = ({0: torch.export.Dim("rows", max=most)},)
        example, options = torch.rand(4, 64), ("--shape", "16,64")
        found = found_with_layers(
            tmp_path, Net(lambda _, x: x.tanh()), example, dynamic=rows, options=options
        )
        return found.get("oversized_bound")

    found = with_bound(8192)
    assert (found["max_gain_bytes"], found["remedy"]) == (
        pytest.approx(2 * 8192 * 64 * 4, abs=256),
        None,
    )
    assert "lower `max` in `torch.export.Dim`" in found["advice"]
    assert with_bound(32) is None


def test_a_microcontroller_is_not_told_to_use_xnnpack(tmp_path, write):
    path = tmp_path / "model.pte"
    path.write_bytes(lower(pointwise(), image()))
    dump = write(*timed_runs([[("convolution.out", 900)]] * 3))
    on_a_host, on_a_board = (
        etfast_json("report", dump, "--pte", path, *clock)["findings"][0]
        for clock in ((), ("--tick-hz", 25_000_000))
    )
    assert (on_a_host["remedy"], on_a_board["remedy"]) == ("lower_to_xnnpack", None)
    assert "XNNPACK" not in on_a_board["advice"]


def test_dynamic_layers_are_weight_bound_on_few_rows_only(tmp_path):
    path, rows = tmp_path / "model.pte", ({0: torch.export.Dim("rows", max=64)},)
    graph = torch.export.export(nn.Linear(512, 512), (torch.rand(4, 512),), dynamic_shapes=rows)
    save_programs(graph, path, xnnpack=True, etrecord=False)
    for shape, rules in (("2,512", ["weight_bound"]), ("32,512", [])):
        found = findings_of(path, tmp_path / "run.etdp", "--shape", shape)
        assert [one["rule"] for one in found] == rules


def test_a_good_model_gets_none(tmp_path):
    module = nn.Sequential(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 256))
    (tmp_path / "good.pte").write_bytes(lower(module, torch.rand(32, 256), XnnpackPartitioner()))
    assert findings_of(tmp_path / "good.pte", tmp_path / "run.etdp") == []


def test_the_demo_ends_with_its_cure_and_fits_a_screen():
    lines = etfast("run", DEMO_MODEL, env={"COLUMNS": 100}).stdout.splitlines()
    assert any("do_quant_fusion_and_const_prop=True" in line for line in lines[-20:])
    assert len(lines) <= 50
    assert max(map(len, lines[8:])) <= 100


def test_a_finding_names_its_layer_and_line(tmp_path):
    etfast("run", model("cnn"), "-o", tmp_path / "run.etdp")
    report = ("report", tmp_path / "run.etdp", *with_layers("cnn"))
    (found,) = (one for one in etfast_json(*report)["findings"] if one["rule"] == "not_delegated")
    assert (found["operator"], found["module"]) == ("aten::convolution.out", "conv1")
    assert "export.py:" in found["source"]
    assert "`conv1`, `export.py:" in etfast(*report, "--format", "markdown").stdout


def test_the_gain_is_the_operators_time_and_under_two_percent_is_none(tmp_path, write):
    constant, path = torch.rand(8), tmp_path / "model.pte"
    path.write_bytes(lower(Function(lambda x: x + constant.sin() + torch.rand(8)), torch.ones(8)))

    def gains(sine_ns):
        run = [
            ("sin.out", sine_ns),
            ("add.out", 500 - sine_ns),
            ("rand.out", 400),
            ("add.out", 100),
        ]
        findings = etfast_json("report", write(*timed_runs([run] * 3)), "--pte", path)["findings"]
        return [(one["rule"], one["max_gain_percent"], one["max_gain_us"]) for one in findings]

    assert gains(250) == [("constant_work", pytest.approx(25), pytest.approx(0.25))]
    assert gains(19) == []


@pytest.mark.parametrize("name", ["buffers", "branching", "mapped"])
def test_state_branches_and_loops_are_not_constants(name, tmp_path):
    findings = findings_of(model(name), tmp_path / "run.etdp")
    constant = {one["operator"] for one in findings if one["rule"] == "constant_work"}
    assert constant <= {"aten::permute_copy.out", "dim_order_ops::_to_dim_order_copy.out"}


def test_each_group_has_its_own_findings_and_the_table_repeats_none(tmp_path, write):
    path = tmp_path / "model.pte"
    path.write_bytes(lower(pointwise(), image()))
    steady, stalled = (
        timed_runs([[("convolution.out", time * MS)] for time in milliseconds], name=label)
        for label, milliseconds in (("steady", [10] * 30), ("stalled", [10, 160, 160] + [10] * 27))
    )
    report = ("report", write(*steady, *stalled), "--pte", path)
    found = etfast_json(*report)["findings"]
    assert [(one["rule"], one["label"]) for one in found] == [
        ("not_delegated", "steady"),
        ("not_delegated", "stalled"),
        ("unstable", "stalled"),
    ]
    table = etfast(*report).stdout
    assert re.findall(r"\nfinding +(\w+)", table) == ["not_delegated"]
    assert "--verbose shows 2 more findings" in table
    table = etfast(*report, "--by", "op").stdout
    assert re.findall(r"\nfinding +(\w+)", table) == ["not_delegated", "unstable"]


def test_a_language_models_own_kernels_and_growth_are_no_faults(tmp_path):
    dump, options = tmp_path / "run.etdp", ("--prompt-tokens", 8, "--new-tokens", 100)
    etfast("run", model("llm"), *options, "-o", dump, env=WITH_PYTORCH)
    findings = etfast_json("report", dump, "--pte", model("llm"))["findings"]
    assert not [one for one in findings if (one["operator"] or "").startswith("llama::")]
    assert not [one for one in findings if "third" in one["evidence"]]
    assert "weight_bound" not in [one["rule"] for one in findings]


@pytest.mark.parametrize(
    ("milliseconds", "evidence", "gain"),
    [
        ([10, 11, 12] * 20, None, None),
        ([90] + [10] * 59, None, None),
        ([10] * 30 + [40] * 2 + [10] * 68, None, None),
        ([10] * 30 + [900] + [10] * 9, None, None),
        ([10] * 20 + [160] * 2 + [10] * 8, "2 of 30 runs stalled", 50),
        ([10] * 20 + [12] * 20 + [14] * 20, "took 40% longer", 100 / 6),
        ([15] * 20 + [10] * 40, "took 33% less", 100 / 7),
    ],
)
def test_stalls_and_drift_are_found_without_a_model(milliseconds, evidence, gain, write):
    dump = write(*timed_runs([[("add.out", time * MS)] for time in milliseconds]))
    found = [
        (one["rule"], evidence in one["evidence"], one["max_gain_percent"])
        for one in etfast_json("report", dump)["findings"]
    ]
    assert found == ([("unstable", True, pytest.approx(gain))] if evidence else [])
    assert ("unstable" in etfast("report", dump).stdout) == bool(evidence)


def test_another_backends_copies_count_only_at_the_cuts(tmp_path, write):
    module = nn.Sequential(nn.Linear(8, 8), Function(lambda x: x**3), nn.Linear(8, 8))
    buffer, path = lower(module, torch.rand(1, 8), XnnpackPartitioner()), tmp_path / "model.pte"
    path.write_bytes(buffer.replace(b"XnnpackBackend", b"AnotherBackend"))

    def call(instruction, start):
        return [
            delegate("ETVK_COPY_INPUTS", start, start + 30, instruction),
            delegate("ETVK_COPY_OUTPUTS", start + 380, start + 450, instruction),
            span("DELEGATE_CALL", start, start + 450, instruction),
        ]

    cube = kernel("pow.Tensor_Scalar_out", 450, 550, 1)
    dump = write(block(call(0, 0), cube, call(2, 550), execute(0, 1000)))
    report = etfast_json("report", dump, "--pte", path)
    (found,) = report["findings"]
    assert (found["rule"], found["max_gain_percent"]) == ("split_delegate", pytest.approx(20))
    assert "`aten::pow`. Copies at the cuts take 10%" in found["evidence"]
    assert {row["bytes"] for row in report["rows"] if row["kind"] != "kernel"} == {None}


@pytest.mark.parametrize("tracer", ["etfast", "etdumpgen"])
def test_runs_that_copied_tensors_get_a_note_and_no_findings(tracer, tmp_path):
    dump, options = tmp_path / "run.etdp", ("--tracer", tracer, "--runs", 3)
    assert findings_of(DEMO_MODEL, dump, *options)
    assert "tensors_logged" not in notes("diff", dump, dump)
    assert findings_of(DEMO_MODEL, dump, *options, "--tensors", tmp_path / "run.bin") == []
    assert etfast_json("report", dump)["summary"]["runs_with_tensors"] == 3
    assert "copying tensors in 3 runs" in notes("report", dump)["tensors_logged"]
    assert "tensors_logged" in notes("diff", dump, dump)


def test_a_programs_outputs_are_copied_outside_its_time(write):
    runs = [
        block(kernel("add", 0, 9, 0), execute(0, 9), value(0, val="Int", output={"bool_val": flag}))
        for flag in (True, False, True)
    ]
    assert etfast_json("report", write(*runs))["summary"]["runs_with_tensors"] == 1
