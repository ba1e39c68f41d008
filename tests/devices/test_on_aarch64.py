"""The commands on an emulated AArch64 device, over ssh and over adb."""

import sys

import pytest

from tests.support.cross import run_on_aarch64
from tests.support.devices import SSH
from tests.support.models import model, with_layers
from tests.support.programs import etfast, etfast_json

BY_LAYER = with_layers("cnn_xnnpack")


def layers_of(report):
    keys = ("name", "module", "source", "calls_per_run", "flops")
    return sorted(str([row[key] for key in keys]) for row in report["rows"])


@pytest.mark.parametrize("address", [SSH, "adb"])
def test_run_gives_the_rows_and_layers_of_a_local_run(address, arm, tmp_path):
    pte, record = model("cnn_xnnpack"), BY_LAYER[-1]
    run_on_aarch64(tmp_path / "local", pte, "--runs", 4, cpu="neoverse-n1")
    flags = ("--device", address, "--runs", 4, "--etrecord", record, "-o", tmp_path / "remote")
    assert etfast_json("run", pte, *flags, env=arm.env)["context"]["system"].endswith("aarch64")
    for by in ("module", "instruction"):
        local, remote = (
            layers_of(etfast_json("report", tmp_path / name, *BY_LAYER, "--by", by))
            for name in ("local", "remote")
        )
        assert remote == local
        assert "conv1" in str(remote)
    stored = {path.stat().st_size for path in arm.home.glob(".etfast/file-*")}
    assert (pte.stat().st_size in stored, record.stat().st_size in stored) == (True, False)


@pytest.mark.parametrize("address", [SSH, "adb:emulator-5554"])
def test_diff_compares_two_models_there(address, arm):
    flags = ("--device", address, "--runs", 2, "--seconds", 0.1)
    diff = etfast_json("diff", model("cnn"), model("cnn_xnnpack"), *flags, env=arm.env)
    assert diff["outputs"][0]["snr_db"] > 80
    assert diff["summary"]["after_latency_p50_us"] > 0


def test_accuracy_judges_the_devices_values_here(arm):
    pte, record = with_layers("cnn_int8_xnnpack")[1::2]
    env = {**arm.env, "ETFAST_PYTHON": sys.executable}
    local, remote = (
        etfast_json("accuracy", pte, "--etrecord", record, *flags, env=env)["summary"]
        for flags in ((), ("--device", SSH))
    )
    assert remote["culprit"] == local["culprit"]
    assert remote["output_snr_db"] == pytest.approx(local["output_snr_db"], abs=3)


def test_kernels_that_need_pytorch_are_refused_with_the_reason(arm):
    errors = etfast("run", model("llm"), "--device", SSH, env=arm.env, status=2).stderr
    assert "llama::" in errors
    assert "needs PyTorch, so it cannot run with --device" in errors


def test_torchaos_kernels_load_by_themselves(arm, tmp_path):
    """An operator that it lacks is then missing, where this machine's wheel lacks the library."""
    path = tmp_path / "model.pte"
    path.write_bytes(model("cnn").read_bytes().replace(b"aten::convolution", b"torchao::_unknown"))
    there = etfast("run", path, "--device", SSH, env=arm.env, status=2).stderr
    assert "a kernel is missing for torchao::_unknown" in there
    assert "wheel for this system does not have" in etfast("run", path, status=2).stderr
