"""`etfast accuracy` names the layer that spoils the outputs, and its advice works."""

import copy
import json
import pickle
import sys
import zipfile

import numpy
import pytest
import torch
from executorch.exir import ExecutorchBackendConfig, to_edge_transform_and_lower
from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass
from torch import nn

import etfast as package
from etfast import remedies
from tests.support import planted
from tests.support.exports import (
    Net,
    convolutions,
    graph,
    lowered,
    save,
    with_record,
    without_headers,
)
from tests.support.models import model
from tests.support.programs import etfast, etfast_json


def verdict(program, inputs=None):
    summary = package.accuracy(program, inputs)["summary"]
    return summary["culprit"], summary["cause"]


def advised(summary):
    """What stands after `keep_float=` in the advice."""
    return json.loads(summary["advice"].partition("keep_float=")[2].removesuffix(")`."))


@pytest.mark.parametrize("seed", range(6))
def test_a_planted_fault_is_found_and_the_advice_cures_it(seed):
    case = planted.planted(seed)
    summary = package.accuracy(planted.export(copy.deepcopy(case)), case.example)["summary"]
    assert (summary["culprit"], summary["cause"]) == (case.culprit, case.kind)
    if case.kind == "overflow":
        cured = remedies.lower_to_xnnpack(graph(case.network.float(), case.example))
    else:
        cured = planted.export(case, advised(summary))
    after = package.accuracy(cured, case.example)["summary"]
    assert (after["culprit"], after["output_snr_db"] > 25) == (None, True)


def snr_db(reference, found):
    return 20 * numpy.log10(numpy.linalg.norm(reference) / numpy.linalg.norm(reference - found))


def test_a_healthy_model_has_no_culprit_and_the_snr_that_numpy_gives(tmp_path):
    torch.manual_seed(0)
    # XNNPACK counts whole microseconds, so each layer must take several on any machine.
    network, images = convolutions(3, 16, 16, 16), [torch.randn(1, 3, 96, 96) for _ in range(3)]
    quantized = remedies.static_int8(graph(network, images[0]), images)
    pte = save(tmp_path / "int8.pte", quantized, record=True)
    for number, image in enumerate(images):
        numpy.save(tmp_path / f"{number}.npy", image.numpy())
    result = etfast_json("accuracy", *with_record(pte), "--input", *tmp_path.glob("*.npy"))
    both = (torch.cat(list(map(one, images))).detach() for one in (network, quantized.module()))
    assert result["summary"]["output_snr_db"] == pytest.approx(snr_db(*both), abs=0.5)
    assert (result["summary"]["culprit"], result["summary"]["inputs"]) == (None, 3)
    assert sorted(row["module"] for row in result["rows"]) == ["0", "2", "4"]
    assert all(row["snr_db"] > 30 and row["module_time_us"] > 0 for row in result["rows"])


def test_a_shared_scale_is_found_although_the_snr_is_high():
    def forward(net, x):
        return torch.cat([net.boxes(x), net.scores(x).sigmoid()], 1)

    torch.manual_seed(0)
    network, x = (
        Net(forward, boxes=nn.Conv2d(3, 6, 1), scores=nn.Conv2d(3, 2, 1)),
        torch.rand(1, 3, 8, 8),
    )
    network.requires_grad_(False).boxes.weight.abs_().mul_(2500)

    def summary_of(keep_float):
        quantized = remedies.static_int8(graph(network, x), [x], keep_float)
        return package.accuracy(remedies.lower_to_xnnpack(quantized), x)["summary"]

    summary = summary_of([])
    assert (summary["culprit_operator"], summary["cause"]) == ("cat", "shared_scale")
    assert summary["output_snr_db"] > 35
    assert not summary_of(advised(summary))["damaged"]


def test_clipping_is_cured_by_calibrating_with_such_inputs():
    network, x = convolutions(3, 8), torch.randn(1, 3, 8, 8)
    for calibration, expected in ((x / 10, ("0", "clipping")), (x, (None, None))):
        quantized = remedies.static_int8(graph(network, x), [calibration])
        assert verdict(remedies.lower_to_xnnpack(quantized), x) == expected


def test_cpu_kernels_and_other_delegates_are_judged_too(tmp_path):
    case = planted.planted(4)
    quantized = remedies.static_int8(graph(case.network, case.example), [case.example])
    assert verdict(lowered(quantized, xnnpack=False, record=True), case.example) == (
        case.culprit,
        case.kind,
    )
    x = torch.full((8,), 3.0).half()
    growing = graph(nn.Sequential(Net(lambda _, x: x.exp().exp())), x)
    pte = without_headers(save(tmp_path / "m.pte", growing, record=True))
    result = package.accuracy(pte, x, etrecord=pte.with_suffix(".etrecord"))
    assert [result["summary"][key] for key in ("culprit", "culprit_operator")] == [
        "0",
        "(a delegate)",
    ]
    assert "unseen_delegates" in [note["id"] for note in result["notes"]]


def test_state_that_has_lost_its_first_value_is_found():
    def forward(net, x):
        return x * net.gain.mul_(0.9).add_(0.1 * x)

    def program(*passes):
        exported = graph(nn.Sequential(Net(forward, gain=torch.ones(64))), torch.rand(64))
        edge = to_edge_transform_and_lower(exported, generate_etrecord=True)
        return edge.to_executorch(ExecutorchBackendConfig(passes=list(passes)))

    summary = package.accuracy(program())["summary"]
    assert (summary["culprit"], summary["cause"]) == ("0", "lost_state")
    names = json.loads(summary["advice"].partition("BufferPass(")[2].partition(")")[0])
    assert verdict(program(InitializedMutableBufferPass(names))) == (None, None)


def test_a_backend_that_disagrees_with_the_graph_is_found(tmp_path):
    network = nn.Sequential(*(nn.Linear(16, 16) for _ in range(3))).requires_grad_(False)
    pte = save(tmp_path / "m.pte", graph(network, torch.rand(8, 16)), record=True)
    right, wrong = (one.numpy().tobytes() for one in (network[1].weight, -network[1].weight))
    pte.write_bytes(pte.read_bytes().replace(right, wrong))
    text = etfast("accuracy", *with_record(pte), status=1).stdout
    assert "culprit        1, linear" in text
    assert "not what the exported graph gives" in text


def test_a_nan_that_pytorch_has_too_is_traced_to_its_layer():
    summary = etfast_json("accuracy", *with_record(model("mlp_poisoned")), status=1)["summary"]
    assert (summary["culprit_operator"], summary["cause"]) == ("sqrt", "not_a_number")


def test_a_missing_reference_gets_a_clear_message(tmp_path):
    files = with_record(model("mlp"))
    assert "--etrecord FILE" in etfast("accuracy", files[0], status=2).stderr
    (tmp_path / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    (tmp_path / "python").chmod(0o755)
    without = {"ETFAST_PYTHON": tmp_path / "python", "PYTHONPATH": ""}
    assert "pip install torch" in etfast("accuracy", *files, env=without, status=2).stderr


class Writes:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("how", ["pickle", "operator"])
def test_no_code_of_an_etrecord_is_run(how, tmp_path):
    with (
        zipfile.ZipFile(model("mlp").with_suffix(".etrecord")) as original,
        zipfile.ZipFile(tmp_path / "hostile", "w") as hostile,
    ):
        for name in original.namelist():
            data = original.read(name)
            if how == "pickle" and name.endswith("_state_dict"):
                data = pickle.dumps(Writes(tmp_path / "hit"))
            if how == "operator":
                data = data.replace(
                    b"executorch.exir.dialects.edge.ops.aten.sqrt.default", b"torch.os.system"
                )
            hostile.writestr(name, data)
    refusal = etfast("accuracy", model("mlp"), "--etrecord", tmp_path / "hostile", status=2).stderr
    assert "PyTorch cannot" in refusal
    assert not (tmp_path / "hit").exists()
