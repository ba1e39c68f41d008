"""Layers in `no_grad` and `autocast` blocks, which PyTorch exports as one operator."""

import contextlib

import pytest
import torch
from torch import nn

import etfast as package
from etfast import remedies
from tests.support.dumps import MS, timed_runs
from tests.support.exports import Net, graph, lowered, save
from tests.support.programs import etfast_json


@contextlib.contextmanager
def nested():
    with torch.no_grad(), torch.autocast("cpu", enabled=False):
        yield


def within(block, **layers):
    """A model that calls the layers in turn within the block, and then a ReLU of its own."""

    def forward(net, x):
        with block():
            for name in layers:
                x = getattr(net, name)(x)
        return x.relu()

    return Net(forward, **layers).eval()


def pair(block):
    return within(block, small=nn.Tanh(), large=nn.Sigmoid())


def report_of(program, folder, write, *options, milliseconds=(1, 7, 2)):
    """The report of scripted runs, with a time for each of the three instructions."""
    record = save(folder / "model.pte", program, record=True, xnnpack=False).with_suffix(
        ".etrecord"
    )
    names = ("tanh.out", "sigmoid.out", "relu.out")
    run = [(name, time * MS) for name, time in zip(names, milliseconds, strict=True)]
    return etfast_json("report", write(*timed_runs([run] * 3)), "--etrecord", record, *options)


def shares(report):
    return {row["name"]: round(row["share_percent"]) for row in report["rows"]}


@pytest.mark.parametrize("block", [torch.no_grad, nested])
def test_a_block_is_not_the_models_own_code_and_the_advice_opens_it(block, tmp_path, write):
    program = graph(pair(block), torch.rand(4))
    report = report_of(program, tmp_path, write, "--by", "module")
    assert shares(report) == {"(not known)": 80, "(the model's own code)": 20}
    assert report["summary"]["slowest_layer"] is None
    (note,) = (one["text"] for one in report["notes"] if one["id"] == "hidden_layers")
    assert note.startswith("80% of a run")
    assert "`etfast.remedies.open_blocks(program)`" in note

    report = report_of(remedies.open_blocks(program), tmp_path, write, "--by", "module")
    assert shares(report) == {"large": 70, "(the model's own code)": 20, "small": 10}
    assert report["summary"]["slowest_layer"] == "large"
    assert "hidden_layers" not in [one["id"] for one in report["notes"]]
    assert "no_grad" not in str(report)
    assert "wrap_with" in str(program.graph)


@pytest.mark.parametrize(("percent", "is_noted"), [(4, False), (6, True)])
def test_hidden_layers_are_noted_from_five_percent_of_a_run(percent, is_noted, tmp_path, write):
    program = graph(pair(torch.no_grad), torch.rand(4))
    report = report_of(program, tmp_path, write, milliseconds=(1, percent - 1, 100 - percent))
    assert ("hidden_layers" in [one["id"] for one in report["notes"]]) == is_noted


def test_the_module_that_holds_a_blocks_layers_gets_their_time(tmp_path, write):
    frozen = nn.Sequential(nn.Tanh(), nn.Sigmoid())
    program = graph(within(torch.no_grad, frozen=frozen), torch.rand(4))
    report = report_of(program, tmp_path, write, "--by", "module")
    assert shares(report) == {"frozen": 80, "(the model's own code)": 20}
    assert report["summary"]["slowest_layer"] is None


@pytest.mark.parametrize("block", [torch.no_grad, nested])
def test_a_block_with_one_layer_hides_nothing(block, tmp_path, write):
    program = graph(within(block, only=Net(lambda _, x: x.tanh().sigmoid())), torch.rand(4))
    report = report_of(program, tmp_path, write)
    assert report["summary"]["slowest_layer"] == "only"
    assert "hidden_layers" not in [one["id"] for one in report["notes"]]


def test_a_block_that_was_decomposed_before_lowering_is_not_known(tmp_path, write):
    program = graph(pair(torch.no_grad), torch.rand(4)).run_decompositions({})
    assert shares(report_of(program, tmp_path, write, "--by", "module"))["(not known)"] == 80


def test_opening_keeps_outputs_state_and_a_block_that_changes_dtypes():
    def forward(net, x):
        with torch.autocast("cpu", torch.bfloat16):
            short = net.linear(x)
        with nested():
            net.total.add_(x)
            return short, net.total * 2, net.linear(x)

    x = torch.rand(4)
    program = graph(Net(forward, linear=nn.Linear(4, 4), total=torch.zeros(4)), x)
    opened = remedies.open_blocks(program)
    assert str(opened.graph).count("higher_order.wrap_with") == 1
    before, after = program.module(), opened.module()
    for _ in range(2):
        torch.testing.assert_close(after(x), before(x), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("layer", "shape", "remedy"),
    [
        (nn.Linear(512, 512), (1, 512), "dynamic_int8"),
        (nn.Conv2d(512, 512, 1), (1, 512, 1, 1), "static_int8"),
    ],
)
def test_layers_in_a_block_are_quantized_as_the_finding_says(layer, shape, remedy):
    def remedies_for(exported):
        findings = package.profile(exported, runs=20).report()["findings"]
        return [one["remedy"] for one in findings if one["rule"] == "weight_bound"]

    x = torch.rand(shape)
    program = graph(within(torch.no_grad, frozen=layer, after=nn.Tanh()), x)
    assert remedies_for(lowered(program, record=True)) == [remedy]
    inputs = [[x]] if remedy == "static_int8" else []
    cured = remedies.lower_to_xnnpack(getattr(remedies, remedy)(program, *inputs))
    assert remedies_for(cured) == []
    summary = package.accuracy(cured, x)["summary"]
    assert (summary["culprit"], summary["output_snr_db"] > 25) == (None, True)


@pytest.mark.parametrize("xnnpack", [False, True])
def test_accuracy_names_the_wrong_layer_within_a_block(xnnpack):
    torch.manual_seed(0)
    layers = {name: nn.Linear(16, 16).requires_grad_(False) for name in ("a", "b", "c")}
    layers["a"].weight.mul_(300)
    layers["b"].weight.mul_(3000)
    x = torch.randn(4, 16).half()
    program = lowered(graph(within(nested, **layers).half(), x), xnnpack=xnnpack, record=True)
    summary = package.accuracy(program, x)["summary"]
    assert (summary["culprit"], summary["cause"]) == ("b", "overflow")
