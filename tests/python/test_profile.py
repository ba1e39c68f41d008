"""Running, comparing and showing models from Python."""

import gc
import os
import shutil
import sys

import numpy as np
import pytest
import torch
from executorch.exir import ExecutorchBackendConfig, to_edge_transform_and_lower
from torch import nn

import etfast as module
from tests.support.models import model, with_layers
from tests.support.programs import DEMO_MODEL, ROOT, etfast, etfast_json


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.small, self.large = nn.Linear(8, 512), nn.Linear(512, 512)

    def forward(self, x, times, offset):
        return self.large(self.small(x)) * times + offset


class Doubled(nn.Module):
    def forward(self, x):
        return x + x


def lowered(network, *inputs, shapes=None, etrecord=True, **config):
    exported = torch.export.export(network, inputs, dynamic_shapes=shapes)
    edge = to_edge_transform_and_lower(exported, generate_etrecord=etrecord)
    return edge.to_executorch(ExecutorchBackendConfig(**config))


def last_tensor(program, given, tmp_path):
    flags = ["--tensors", str(tmp_path / "run.bin")]
    module.profile(program, given, output=tmp_path / "run", flags=flags)
    etfast(
        "tensors", tmp_path / "run", "--buffer", tmp_path / "run.bin", "--save", tmp_path / "out"
    )
    return np.load(max((tmp_path / "out").iterdir()))


def test_an_exported_program_brings_its_etrecord_and_its_weights():
    rows = ({0: torch.export.Dim("rows", max=16)}, None, None)
    program = lowered(
        Scaled(), torch.rand(4, 8), 2, torch.tensor(1.0), shapes=rows, external_constants=True
    )
    trace = module.profile(
        program, (np.ones((3, 8), "float32"), 2, torch.tensor(5.0)), runs=6, threads=1
    )
    summary = trace.report()["summary"]
    assert (summary["runs"], summary["input_shapes"]) == (6, [[3, 8], []])
    assert [row["module"] for row in trace.layers()] == ["large", "small", ""]
    assert "constant_work" in [finding["rule"] for finding in trace.findings()]
    assert trace.memory()["summary"]["measured_peak_bytes"] > 1 << 20


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.int64])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_tensors_values_arrive_in_any_type_and_layout(dtype, layout, tmp_path):
    x = torch.arange(24).reshape(1, 2, 3, 4).to(dtype).contiguous(memory_format=layout)
    in_another_layout = x.transpose(0, 3).contiguous().transpose(0, 3)
    output = last_tensor(lowered(Doubled(), x, etrecord=False), in_another_layout, tmp_path)
    assert output.tolist() == (2 * x).tolist()


def test_a_model_that_is_exported_again_does_not_change_a_trace_unnoticed(tmp_path):
    path = tmp_path / "model.pte"
    lowered(nn.Linear(16, 16), torch.rand(4, 16)).save(str(path))
    profiled = module.profile(path, output=tmp_path / "run")
    read = module.read(tmp_path / "run", pte=path)
    expected = profiled.report()
    lowered(nn.Linear(16, 512), torch.rand(4, 16)).save(str(path))
    assert profiled.report() == expected
    for ask in (read.report, read.findings, lambda: module.diff(profiled, read)):
        with pytest.raises(module.EtfastError, match="not the file that was run"):
            ask()


def test_bad_models_and_inputs_are_named_and_leave_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for arguments, cause in (
        ((Doubled(),), "cannot run a Doubled: pass a .pte file"),
        (("missing.pte",), "missing.pte"),
        (
            (DEMO_MODEL, np.full(4, 0.5, "float32")),
            "^input 0 holds the float32 value 0.5, which the input's int64 cannot hold$",
        ),
        ((DEMO_MODEL, [{"a": 1}]), "input 0 is a dict"),
    ):
        with pytest.raises(module.EtfastError, match=cause):
            module.profile(*arguments)
    trace = module.profile(DEMO_MODEL, runs=2)
    if not (child := os.fork()):
        del trace
        os._exit(0)
    os.waitpid(child, 0)
    assert len(list(tmp_path.iterdir())) == 1
    del trace
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_diff_memory_and_html_equal_the_commands(tmp_path):
    pte, record = with_layers("cnn")[1::2]
    dumps = [tmp_path / f"{number}.etdp" for number in range(4)]
    before, after, *_ = (
        module.profile(pte, etrecord=record, runs=8, output=dump) for dump in dumps
    )
    flags = (*dumps[:2], *with_layers("cnn"), "--skip", 1, "--pte", shutil.copy(pte, tmp_path))
    assert module.diff(before, after, by="module", skip=1) == etfast_json(
        "diff", *flags, "--by", "module"
    )
    assert module.diff(dumps[:2], dumps[2:]) == etfast_json(
        "diff", "--before", *dumps[:2], "--after", *dumps[2:]
    )
    assert module.memory(pte, etrecord=record) == etfast_json("memory", pte, "--etrecord", record)
    assert before.memory() == etfast_json("memory", pte, dumps[0], "--etrecord", record)
    page = after.to_html(tmp_path / "page.html", before=before, skip=1, peak_gflops=50)
    assert (
        page
        == etfast("html", *flags, "--peak-gflops", 50).stdout
        == (tmp_path / "page.html").read_text()
    )
    assert before.report(peak_bandwidth=9)["labels"][0]["peak_gb_per_s"] == 9
    with pytest.raises(module.EtfastError, match="another model"):
        module.read(dumps[0], pte=DEMO_MODEL).memory()
    with pytest.raises(module.EtfastError, match="needs the model"):
        module.read(dumps[0]).memory()


def test_diff_measures_two_models():
    found = module.diff(model("short_chain"), model("add_chain"), flags=["--seconds=2"])
    assert found["summary"]["verdict"] == "slower"
    with pytest.raises(module.EtfastError, match="not one of each"):
        module.diff(DEMO_MODEL, "run.etdp")


LABELLING = """
import os, sys, etfast
assert etfast.set_label("before the import")
import torch
from executorch.runtime import Runtime
method = Runtime.get().load_program(sys.argv[1]).load_method("forward")
def run(count):
    for _ in range(count):
        method.execute([torch.arange(4)])
run(1)
etfast.set_label("後")
run(2)
if not os.fork():
    run(4)
    os._exit(0)
os.wait()
etfast.set_label(None)
run(3)
os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize(("flags", "default"), [((), "Execute"), (("--label", "own"), "own")])
def test_a_script_labels_its_next_runs_across_a_fork_and_a_kill(flags, default, tmp_path):
    command = (sys.executable, "-c", LABELLING, DEMO_MODEL)
    env = {"PYTHONPATH": ROOT / "python"}
    etfast(
        "record",
        *flags,
        "--profile-every",
        2,
        "-o",
        tmp_path / "out",
        *command,
        env=env,
        status=None,
    )
    groups = etfast_json("report", tmp_path / "out")["labels"]
    runs = {group["label"]: group["runs"] for group in groups}
    assert runs == {"before the import": 1, "後": 6, default: 3}
    assert all(group["detailed_runs"] for group in groups)


def test_a_label_outside_record_does_nothing():
    assert module.set_label("decode") is False
    with pytest.raises(module.EtfastError, match="1 to 255 bytes"):
        module.set_label("")
