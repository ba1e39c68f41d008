"""A big.LITTLE phone, from a made-up /sys."""

import json
import shutil

import pytest
import torch

import etfast as package
from tests.support.devices import SSH, throttling
from tests.support.faults import table_resized_through_a_delegate
from tests.support.models import model
from tests.support.programs import DEMO_MODEL, etfast, etfast_json

BIG_CORE = "sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq"


def runs_on(device, *flags):
    return etfast_json("run", *flags, "--device", SSH, "--by", "run", env=device.env)


@pytest.mark.parametrize(
    ("cores", "core", "mhz"), [("big", 1, 2800), ("little", 0, 1800), ("1", 1, 2800)]
)
def test_the_threads_are_pinned_and_each_run_has_its_conditions(cores, core, mhz, device):
    report = runs_on(device, DEMO_MODEL, "--cores", cores)
    wanted = {
        "device": "Made-up Phone",
        "clusters": "0 at 1800 MHz (part 0xd05), 1 at 2800 MHz (part 0xd0d)",
        "affinity": str(core),
        "governor": "schedutil",
        "threads": "1",
    }
    assert {key: report["context"][key] for key in wanted} == wanted
    conditions = {(run["core"], run["clock_mhz"], run["temperature_c"]) for run in report["rows"]}
    assert conditions == {(core, mhz, 71.5)}


def test_throttling_is_found_from_the_run_where_it_begins(device, tmp_path):
    flags = ("--cores", "big", "--runs", 60, "--interval", "2ms", "-o", tmp_path / "run.etdp")
    with throttling(device.root / BIG_CORE, after_readings=40):
        runs = runs_on(device, model("resnet"), *flags)["rows"]
    assert [run["clock_mhz"] for run in runs] == [2800] * 40 + [1400] * 20
    findings = etfast_json("report", tmp_path / "run.etdp")["findings"]
    (found,) = (one["evidence"] for one in findings if one["rule"] == "unstable")
    assert (
        found
        == "The device was throttled from run 40: the clock fell from 2800 to 1400 MHz, at 72 °C."
    )
    # With the model, a finding that gains more comes first.
    screen = etfast("report", tmp_path / "run.etdp", "--pte", model("resnet")).stdout
    assert "finding        not_delegated" in screen
    assert "note           The device was throttled from run 40" in screen


def test_what_cannot_be_read_is_not_known_and_diff_says_what_differs(device, tmp_path):
    runs_on(device, DEMO_MODEL, "--cores", "big", "-o", tmp_path / "a.etdp")
    for name in ("class", "devices/system/cpu/cpu0/cpufreq", "devices/system/cpu/cpu1/cpufreq"):
        shutil.rmtree(device.root / "sys" / name)
    report = runs_on(device, DEMO_MODEL, "--cores", 0, "-o", tmp_path / "b.etdp")
    assert (report["context"]["clusters"], report["context"]["governor"]) == ("not known",) * 2
    assert {(run["clock_mhz"], run["temperature_c"]) for run in report["rows"]} == {(None, None)}
    said = str(etfast_json("diff", tmp_path / "a.etdp", tmp_path / "b.etdp")["notes"])
    assert "`affinity`: `1` before, and `0` after" in said
    assert "`governor`: `schedutil` before, and `not known` after" in said
    for cores, words in (("big", "does not say which cores"), ("0,900", "core 900 is missing")):
        flags = ("--cores", cores, "--device", SSH)
        assert words in etfast("run", DEMO_MODEL, *flags, env=device.env, status=2).stderr


def test_cooling_down_pauses_between_five_rounds(tmp_path):
    etfast("run", DEMO_MODEL, "--runs", 10, "--cool-down", "100ms", "-o", tmp_path / "run.etdp")
    events = etfast("events", tmp_path / "run.etdp", "--format", "jsonl").stdout.splitlines()
    runs = [json.loads(line) for line in events if '"Method::execute"' in line]
    starts = [
        run["start_ticks"] / etfast_json("report", tmp_path / "run.etdp")["tick_hz"] for run in runs
    ]
    assert len(starts) == 10
    assert min(starts[i] - starts[i - 1] for i in (2, 4, 6, 8)) >= 0.099


def test_python_profiles_compares_and_tunes_there(device, monkeypatch):
    monkeypatch.setenv("PATH", device.env["PATH"])
    trace = package.profile(model("cnn"), torch.rand(1, 3, 16, 16), device="adb")
    assert trace.report()["context"]["device"] == "Made-up Phone"
    before = device.bytes_sent()
    package.diff(model("cnn"), model("cnn"), device=SSH, flags=["--seconds=0.1"])
    assert device.bytes_sent() > before
    result = package.tune(*table_resized_through_a_delegate(), device=SSH, progress=False)
    assert (result.steps[0].is_kept, "Made-up Phone" in result.machine) == (True, True)
