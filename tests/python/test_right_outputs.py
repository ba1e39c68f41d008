"""`run`, `diff` and `tensors` look at the outputs, and inside XNNPACK."""

import sys

import numpy
import pytest
import torch
from executorch.devtools import BundledProgram
from executorch.devtools.bundled_program.config import MethodTestCase, MethodTestSuite
from executorch.devtools.bundled_program.serialize import (
    serialize_from_bundled_program_to_flatbuffer,
)
from executorch.runtime import Runtime
from torch import nn

from etfast import remedies
from tests.python.test_language_models import WITH_PYTORCH
from tests.support import planted
from tests.support.exports import Net, convolutions, graph, lowered, save, without_headers
from tests.support.models import model
from tests.support.programs import DEMO_MODEL, SITE_PACKAGES, etfast, etfast_json, notes

ONCE = ("--runs", 3, "--seconds", 0.001)


@pytest.fixture(scope="module")
def linears(tmp_path_factory):
    """Three versions of one layer: as it is, with 1% added to its weights, and with NaN."""
    folder, layer = tmp_path_factory.mktemp("linears"), nn.Linear(8, 8, bias=False)
    for name, factor in (("right", 1), ("off", 1.01), ("nan", torch.nan)):
        layer.weight.data *= factor
        save(folder / f"{name}.pte", graph(layer, torch.rand(16, 8)))
    return folder


def test_run_notes_a_nan_and_keeps_that_in_the_dump(linears, tmp_path):
    assert "non_finite_output" not in notes("run", linears / "right.pte")
    etfast("run", linears / "nan.pte", "--keep-last", 2, "-o", tmp_path / "run")
    assert "Output 0 holds NaN" in notes("report", tmp_path / "run")["non_finite_output"]


def test_a_nan_in_one_run_in_the_middle_is_noted(tmp_path):
    def forward(self, x):
        self.calls.add_(1)
        return x * (self.calls - 20) / (self.calls - 20)

    program = graph(Net(forward, calls=torch.zeros(1)), torch.ones(4))
    path = save(tmp_path / "m.pte", program, xnnpack=False)
    assert "non_finite_output" not in notes("run", path, "--warmup", 0, "--runs", 19)
    assert "non_finite_output" in notes("run", path, "--warmup", 0, "--runs", 40)


def test_outputs_that_vary_are_noted_unless_the_model_has_state(tmp_path):
    random = graph(Net(lambda _, x: (x + x, x + torch.rand(4))), torch.ones(4))
    found = notes("run", save(tmp_path / "m.pte", random, xnnpack=False))
    assert found["varying_output"].startswith("Output 1 ")
    assert "varying_output" not in {**notes("run", model("buffers")), **notes("run", DEMO_MODEL)}


def test_a_bundles_expected_outputs_are_checked(tmp_path):
    layer, x = nn.Linear(4, 4).requires_grad_(False), torch.rand(2, 4)
    cases = [MethodTestCase((x,), (layer(x) * factor,)) for factor in (1, 1.1)]
    bundle = BundledProgram(lowered(graph(layer, x)), [MethodTestSuite("forward", cases)])
    (tmp_path / "m.bpte").write_bytes(serialize_from_bundled_program_to_flatbuffer(bundle))
    assert "unexpected_output" not in notes("run", tmp_path / "m.bpte")
    assert "20.8 dB" in notes("run", tmp_path / "m.bpte", "--test-case", 1)["unexpected_output"]


def test_a_diff_gives_the_snr_and_gates_on_it(linears):
    pair = ("diff", linears / "right.pte", linears / "off.pte", *ONCE)
    diff = etfast_json(*pair, "--fail-below-snr", 39.9)
    (output,) = diff["outputs"]
    assert [output["snr_db"], output["worst_channel_snr_db"]] == pytest.approx([40, 40], abs=0.01)
    assert (output["top_agreement_percent"], output["top_count"]) == (100, 16)
    assert "made_up_inputs" in [note["id"] for note in diff["notes"]]
    assert "below 40.1 dB" in etfast(*pair, "--fail-below-snr", 40.1, status=1).stderr
    unlike = (linears / "right.pte", DEMO_MODEL, *ONCE, "--fail-below-snr", 20)
    assert "cannot judge every output" in etfast("diff", *unlike, status=3).stderr


@pytest.mark.parametrize("limit", ["--fail-above", "--fail-above-memory"])
def test_any_gate_fails_on_a_new_nan(limit, linears, tmp_path):
    for name in ("right", "nan"):
        etfast("run", linears / f"{name}.pte", "-o", tmp_path / name)
    for pair in (
        (linears / "right.pte", linears / "nan.pte", *ONCE),
        (tmp_path / "right", tmp_path / "nan"),
    ):
        assert "has a NaN" in etfast("diff", *pair, limit, 1e6, status=1).stderr
    etfast("diff", tmp_path / "nan", tmp_path / "nan", "--fail-above", 1e6)


def test_made_up_inputs_are_the_same_in_any_layout(tmp_path):
    plain = graph(convolutions(3, 4), torch.rand(1, 3, 8, 8))
    pair = (
        save(tmp_path / "a.pte", plain),
        save(tmp_path / "b.pte", remedies.channels_last_inputs(plain)),
    )
    assert etfast_json("diff", *pair, *ONCE)["outputs"][0]["identical"]


def test_language_models_are_compared_token_by_token():
    sizes = ("--prompt-tokens", 4, "--new-tokens", 9, *ONCE)
    (output,) = etfast_json("diff", model("llm"), model("llm"), *sizes, env=WITH_PYTORCH)["outputs"]
    assert (output["top_count"], output["top_agreement_percent"]) == (8, 100)


def log(pte, *flags, **options):
    """Gives the words that name the recording for `etfast tensors`."""
    dump, buffer = pte.with_suffix(".etdp"), pte.with_suffix(".bin")
    etfast("run", pte, *flags, "--tensors", buffer, "-o", dump, **options)
    return dump, "--buffer", buffer


def layers_of(*ptes):
    return [
        word for pte in ptes for word in ("--pte", pte, "--etrecord", pte.with_suffix(".etrecord"))
    ]


@pytest.mark.parametrize("how", ["float", "int8", "half", "channels_last", "dynamic"])
def test_values_inside_xnnpack_are_those_of_pytorchs_layers(how, tmp_path):
    torch.manual_seed(0)
    network, x = convolutions(3, 8, 6, 4).requires_grad_(False), torch.randn(1, 3, 7, 9)
    numpy.save(tmp_path / "x.npy", x.numpy())
    expected = {str(end - 2): network[:end](x).numpy() for end in (2, 4, 6)}
    height = ({2: torch.export.Dim("height", min=4, max=32)},) if how == "dynamic" else None
    program = torch.export.export(network, (x,), dynamic_shapes=height)
    program = {
        "int8": lambda: remedies.static_int8(program, [x]),
        "half": lambda: graph(network.half(), x.half()),
        "channels_last": lambda: remedies.channels_last_inputs(program),
    }.get(how, lambda: program)()
    pte = save(tmp_path / "m.pte", program, record=True)
    recording = log(pte, "--input", tmp_path / "x.npy")
    result = etfast_json("tensors", *recording, *layers_of(pte), "--save", tmp_path / "saved")
    saved = sorted((tmp_path / "saved").iterdir())
    found = {
        row["module"]: numpy.load(saved[row["tensor"]])
        for row in result["rows"]
        if "Convolution" in row["name"]
    }
    assert (list(found), result["notes"]) == (list(expected), [])
    for name, values in expected.items():
        assert found[name] == pytest.approx(values, abs={"int8": 0.15, "half": 0.02}.get(how, 1e-5))
    assert [result["rows"][i]["role"] for i in (0, -2)] == ["delegate_input", "delegate_output"]


def test_the_outputs_stay_the_same_bit_for_bit(tmp_path):
    case = planted.planted(1, is_healthy=True)
    program = planted.export(case)
    program.save(str(tmp_path / "m.pte"))
    numpy.save(tmp_path / "x.npy", case.example.numpy())
    on_pythons = {"LD_LIBRARY_PATH": SITE_PACKAGES / "executorch/lib"}
    recording = log(tmp_path / "m.pte", "--input", tmp_path / "x.npy", env=on_pythons)
    etfast("tensors", *recording, "--save", tmp_path / "saved")
    method = Runtime.get().load_program(tmp_path / "m.pte").load_method("forward")
    (expected,) = method.execute([case.example])
    assert numpy.load(max((tmp_path / "saved").iterdir())).tobytes() == expected.numpy().tobytes()


def test_a_blob_that_is_not_understood_runs_unpatched_with_a_note(tmp_path):
    pte = without_headers(save(tmp_path / "m.pte", graph(nn.Sigmoid(), torch.rand(8))))
    result = etfast_json("tensors", *log(pte))
    assert [note["id"] for note in result["notes"]] == ["unseen_delegates"]
    assert 0.5 < result["rows"][-1]["min"] < result["rows"][-1]["max"] < 0.74


def test_a_models_first_call_is_logged(tmp_path):
    counter = Net(lambda net, x: net.calls.add_(1) + 0 * x, calls=torch.zeros(1))
    pte = save(tmp_path / "m.pte", graph(counter, torch.ones(1)), xnnpack=False)
    assert etfast_json("tensors", *log(pte))["rows"][-1]["max"] == 1


def test_an_overflow_is_found_and_a_masks_inf_is_none(tmp_path):
    case = planted.planted(2)
    pte = save(tmp_path / "half.pte", graph(case.network.half(), case.example.half()), record=True)
    numpy.save(tmp_path / "x.npy", case.example.numpy())
    recording = log(pte, "--input", tmp_path / "x.npy")
    found = etfast_json("tensors", *recording, *layers_of(pte), "--first-nan", status=1)
    assert (found["overflow"], found["first_inf"]["module"]) == (True, case.culprit)
    masked = Net(lambda _, x: (x.masked_fill(x > 0.5, -torch.inf) + x).exp())
    recording = log(save(tmp_path / "mask.pte", graph(masked, torch.rand(64))))
    assert "no NaN and no overflow" in etfast("tensors", *recording, "--first-nan").stdout


def test_a_nan_in_a_delegates_input_is_not_blamed_on_it(linears, tmp_path):
    numpy.save(tmp_path / "x.npy", numpy.full((16, 8), numpy.nan))
    recording = log(linears / "right.pte", "--input", tmp_path / "x.npy")
    assert etfast_json("tensors", *recording, "--first-nan", status=1)["role"] == "delegate_input"


def test_a_stale_buffer_is_refused(linears):
    dump, stale = log(linears / "nan.pte")[0], log(linears / "off.pte")[2]
    assert "checksum" in etfast("tensors", dump, "--buffer", stale, "--first-nan", status=2).stderr


@pytest.mark.parametrize(("is_healthy", "xnnpack"), [(False, True), (False, False), (True, False)])
def test_against_blames_the_layer_where_the_error_jumps(is_healthy, xnnpack, tmp_path):
    case = planted.planted(4, is_healthy)
    program = graph(case.network, case.example)
    numpy.save(tmp_path / "x.npy", case.example.numpy())
    ptes = (
        save(tmp_path / "float.pte", program, record=True, xnnpack=xnnpack),
        save(tmp_path / "int8.pte", remedies.static_int8(program, [case.example]), record=True),
    )
    right, (dump, _, buffer) = (log(pte, "--input", tmp_path / "x.npy") for pte in ptes)
    words = ("tensors", *right, "--against", dump, "--other-buffer", buffer, *layers_of(*ptes))
    result = etfast_json(*words, status=int(not is_healthy))
    assert (result["culprit"] and result["culprit"]["module"]) == case.culprit
    assert {(row["dtype"], row["other_dtype"]) for row in result["rows"]} == {("float32",) * 2}


PASSES_AN_IMAGE = """
import sys, torch
from executorch.extension.pybindings._C import _load_for_executorch
image = torch.rand(1, 3, 8, 8).to(memory_format=getattr(torch, sys.argv[2]))
_load_for_executorch(sys.argv[1]).forward([image])
"""


@pytest.mark.parametrize("layout", ["contiguous_format", "channels_last"])
def test_record_notes_an_input_in_another_layout(layout, tmp_path):
    pte = save(tmp_path / "m.pte", graph(convolutions(3, 4), torch.rand(1, 3, 8, 8)))
    etfast("record", "-o", tmp_path / "run", sys.executable, "-c", PASSES_AN_IMAGE, pte, layout)
    note = notes("report", tmp_path / "run").get("wrong_layout", "")
    assert ("`input 0 of forward`" in note) == (layout == "channels_last")
