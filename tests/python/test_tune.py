"""`etfast.tune` and the remedies. Its decisions are tested with scripted comparisons."""

import copy
import math

import numpy
import pytest
import torch
from torch import nn
from torch.nn import functional

import etfast
from etfast import _tune, remedies
from tests.support.exports import Net, graph
from tests.support.faults import (
    convolutions_of_few_pixels,
    signed,
    table_resized_through_a_delegate,
)
from tests.support.programs import etfast_json

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def verdict(monkeypatch):
    """Scripts what `diff` says of the speed, which is twice as fast until a test changes it."""
    summary = {"verdict": "faster", "after_latency_p50_us": 5.0}
    monkeypatch.setattr(_tune._Search, "compare", lambda *_: (2.0, summary))
    return summary


def outcomes(result):
    return {step.remedy: step.outcome for step in result.steps}


def test_it_keeps_the_outputs_and_the_module_and_its_script_repeats_the_export(tmp_path, capsys):
    module, example = table_resized_through_a_delegate()
    before = copy.deepcopy(module.state_dict())
    result = etfast.tune(module, example)
    assert outcomes(result)["fold_constants"] == "kept"
    assert not set(outcomes(result)) & {"static_int8", "dynamic_int8"}
    assert (result.speedup > 1, result.snr_db > 80) == (True, True)
    assert "trying fold_constants" in capsys.readouterr().err
    assert module.training
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())

    names = {}
    exec(result.script, names)
    result.save(tmp_path / "tuned.pte")
    assert (tmp_path / "tuned.pte").read_bytes() == names["export"](module, [(example,)]).buffer
    saved = (tmp_path / "tuned.pte", "--etrecord", tmp_path / "tuned.etrecord")
    report = etfast_json("run", *saved, "--by", "module", "--top", 0)
    assert "project" in {row["operator"] for row in report["rows"]}
    assert report["context"]["cpu"] in str(result)
    assert "<td" in result._repr_html_()


def with_an_outlier():
    module, _ = convolutions_of_few_pixels()
    module.extend([nn.Conv2d(128, 128, 3, padding=1), nn.ReLU(), nn.Conv2d(128, 128, 3, padding=1)])
    module[4].weight.data[3] = module[4].weight.data[3].abs() * 500
    module[6].weight.data[:, 3] /= 500
    return module, [signed(1, 128, 2, 2) for _ in range(8)]


@pytest.mark.usefixtures("verdict")
def test_a_limit_allows_int8_and_leaves_the_worst_layers_in_float(monkeypatch):
    calibrated, static_int8 = [], remedies.static_int8

    def spy(program, inputs, **options):
        calibrated.append(len(inputs))
        return static_int8(program, inputs, **options)

    monkeypatch.setattr(remedies, "static_int8", spy)
    result = etfast.tune(*with_an_outlier(), min_snr_db=20, progress=False)
    (step,) = (step for step in result.steps if step.is_kept)
    assert (step.remedy, step.snr_db >= 20, set(calibrated)) == ("static_int8", True, {6})
    assert {name.removesuffix(":own") for name in step.keep_float} <= {"4", "5", "6"}
    assert "keep_float=" in result.script
    assert outcomes(result)["dynamic_int8"].startswith("failed: no layer")


@pytest.mark.usefixtures("verdict")
def test_the_users_metric_decides_and_shapes_may_be_dynamic():
    seen = []

    def metric(expected, found):
        seen.append((expected, found))
        return len(seen) == 1

    module, inputs = nn.Linear(512, 512), [signed(rows, 512) for rows in (2, 4, 3)]
    rows = ({0: torch.export.Dim("rows", max=8)},)
    result = etfast.tune(module, inputs, dynamic_shapes=rows, metric=metric, progress=False)
    assert outcomes(result) == {
        "dynamic_int8": "kept",
        "static_int8": "the outputs changed too much",
    }
    wanted = module(inputs[-1]).detach().numpy()
    numpy.testing.assert_allclose(seen[0][0][0][0], wanted, atol=1e-5)
    assert 1e-5 < abs(seen[0][1][0][0] - wanted).max() < 0.1


@pytest.mark.usefixtures("verdict")
def test_a_quantizer_that_the_other_replaces_is_not_called_kept():
    inputs = [signed(2, 512) for _ in range(4)]
    result = etfast.tune(nn.Linear(512, 512), inputs, min_snr_db=10, progress=False)
    assert outcomes(result) == {"dynamic_int8": "replaced by static_int8", "static_int8": "kept"}
    assert [step.is_kept for step in result.steps] == [False, True]
    assert "dynamic_int8" not in result.script


def test_it_never_returns_a_model_that_is_not_faster(verdict):
    verdict["verdict"] = "unchanged"
    result = etfast.tune(nn.Linear(512, 512), [signed(1, 512)] * 2, min_snr_db=20, progress=False)
    assert set(outcomes(result).values()) == {"not faster"}
    assert (result.speedup, result.snr_db, "int8" in result.script) == (1, math.inf, False)


@pytest.mark.usefixtures("verdict")
def test_ctrl_c_and_the_budget_return_the_best_so_far(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(remedies, "static_int8", interrupt)
    arguments = (nn.Linear(512, 512), [signed(1, 512)] * 2)
    result = etfast.tune(*arguments, min_snr_db=20, progress=False)
    assert (outcomes(result), result.ending) == ({"dynamic_int8": "kept"}, "It was interrupted.")
    result = etfast.tune(*arguments, min_snr_db=20, seconds=0, progress=False)
    assert (result.steps, result.speedup, result.ending) == ([], 1, "The time ran out.")


HIDES_A_ROW = torch.arange(6)[:, None] > torch.arange(6)


@pytest.mark.parametrize(
    ("heads", "options"),
    [
        (4, {"is_causal": True}),
        (4, {"attn_mask": HIDES_A_ROW, "scale": 0.3}),
        (4, {"attn_mask": HIDES_A_ROW.float().log()}),
        (2, {"enable_gqa": True}),
    ],
)
def test_plain_attention_gives_pytorchs_results(heads, options):
    module = Net(lambda _, *qkv: functional.scaled_dot_product_attention(*qkv, **options))
    inputs = signed(1, 4, 6, 8), signed(1, heads, 6, 8), signed(1, heads, 6, 8)
    plain = remedies.plain_attention(graph(module, *inputs))
    assert "scaled_dot" not in str(plain.graph)
    torch.testing.assert_close(plain.module()(*inputs), module(*inputs))


def test_quantizing_leaves_integer_arithmetic_alone_and_refuses_an_unknown_layer():
    def forward(self, tokens):
        return self.out(self.embed(tokens * 2 + 1))

    module = Net(forward, embed=nn.Embedding(16, 32), out=nn.Linear(32, 32))
    program = graph(module, torch.arange(4))
    for quantized in (
        remedies.dynamic_int8(program),
        remedies.static_int8(program, [torch.arange(4)]),
    ):
        assert b"XnnpackBackend" in remedies.lower_to_xnnpack(quantized).buffer
        found = quantized.module()(torch.arange(4))
        torch.testing.assert_close(found, module(torch.arange(4)), atol=0.05, rtol=0)
    with pytest.raises(etfast.EtfastError, match="'output', and the model has no such layer"):
        remedies.dynamic_int8(program, keep_float=["output"])
