"""Recordings that outgrow a dump, the memory, or the number of mappings."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.models import model
from tests.support.programs import BUILD, ETFAST, etfast, etfast_json

# In place of 2 GiB.
SMALL_DUMPS = {"ETFAST_TEST_DUMP_BYTES": 50_000_000}


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def test_run_rolls_over_into_numbered_dumps(folder):
    (folder / "big.etdp").write_text("an older output")
    options = ("--runs", 7000, "--profile-every", 1, "--keep-last", "fit", "-o", "big.etdp")
    result = etfast("run", model("short_chain"), *options, cwd=folder, env=SMALL_DUMPS)
    assert "7,000 runs" in result.stdout
    assert "give commands the name big.etdp" in result.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["big.000.etdp", "big.001.etdp"]
    assert etfast_json("report", folder / "big.001.etdp")["losses_known"]


def test_a_stream_gets_a_raw_log_in_place_of_numbered_dumps():
    options = ("--runs", 7000, "--profile-every", 1, "-o", "-")
    result = etfast("run", model("short_chain"), *options, env=SMALL_DUMPS, text=False)
    assert b"the output is a raw log" in result.stderr
    assert etfast_json("check", "-", input=result.stdout, text=False)["runs"] == 7000


def test_record_rolls_over_and_spares_an_earlier_recordings_files(folder):
    (folder / "big.000.etdp").write_text("earlier")
    command = ("record", "-o", "big.etdp", BUILD / "many_tracers", "none", "spans", 2)
    assert (
        "give commands the name big-1.etdp" in etfast(*command, cwd=folder, env=SMALL_DUMPS).stderr
    )
    assert (folder / "big.000.etdp").read_text() == "earlier"
    report = etfast_json("report", folder / "big-1.etdp")
    assert (report["rows"][0]["calls"], report["losses_known"]) == (2 * 999_999, True)
    assert len(list(folder.iterdir())) == 3


def test_reporting_on_a_drain_does_not_hold_it_in_memory(folder):
    command = [ETFAST, "run", model("short_chain"), "--runs", "100000", "--drain", "d.etdp"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        peak_kib = 0
        # The count that wait4 gives starts at this process's own.
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak_kib = int(line.split()[1]) if line.startswith("VmHWM") else peak_kib
    assert process.returncode == 0
    assert 0 < peak_kib * 1024 < (folder / "d.000.etdp").stat().st_size / 3


def test_more_drained_files_than_a_process_has_mappings(folder):
    options = ("--runs", 66_000, "--profile-every", 66_000, "--drain-file-size", "1K")
    etfast(
        "run", model("short_chain"), *options, "--drain", "d.etdp", "--label", "x" * 600, cwd=folder
    )
    assert (folder / "d.65999.etdp").exists()
    assert etfast_json("check", folder / "d.etdp")["runs"] == 66_000
