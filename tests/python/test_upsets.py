"""`etfast record` on programs that change their surroundings, or outlive it."""

import os
import subprocess
import time

import pytest

from tests.support.programs import BUILD, DEMO_MODEL, ETFAST, etfast, etfast_json

MANY = (BUILD / "many_tracers", DEMO_MODEL)
MODES = ["-o", "--log", "--drain"]


def check(folder):
    return etfast_json("check", folder / "rec", status=None)


def wait_for_runs(path, count):
    for _ in range(1200):
        if f": {count} runs" in etfast("report", path, status=None).stdout:
            return
        time.sleep(0.05)
    pytest.fail(f"{path} never had {count} runs")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("how", ["clearenv", "chdir", "briefly-no-descriptor", "failed-run"])
def test_every_run_arrives(mode, how, tmp_path):
    (tmp_path / "sub").mkdir()
    etfast("record", mode, "rec", *MANY, how, 7, cwd=tmp_path)
    found = check(tmp_path)
    assert found["runs"] == 12
    assert found["losses_known"]
    # Only `--log` follows each span, and ExecuTorch does leave a failed run's open.
    assert bool(found["unfinished"]) == ((mode, how) == ("--log", "failed-run"))


@pytest.mark.parametrize("mode", MODES)
def test_a_tracer_that_can_open_no_file_is_counted_in_the_recording(mode, tmp_path):
    result = etfast("record", mode, "rec", *MANY, "no-descriptor", 7, cwd=tmp_path, status=None)
    assert "the runs of 1 tracer reached no file" in result.stderr
    assert result.returncode == 2
    assert "lost 7 runs that could not be written" in result.stderr
    found = check(tmp_path)
    assert (found["runs"], found["unsaved_tracers"], found["losses_known"]) == (5, 1, False)


@pytest.mark.parametrize("variable", ["ETFAST_LOG", "ETFAST_DRAIN"])
@pytest.mark.parametrize(("how", "runs"), [("workers", 21), ("chdir", 12)])
def test_a_variable_set_by_hand_gives_one_recording(variable, how, runs, tmp_path):
    (tmp_path / "sub").mkdir()
    by_hand = ("env", "-u", "ETFAST_RECORDING", f"{variable}=rec")
    etfast("record", *by_hand, *MANY, how, 7, cwd=tmp_path)
    assert check(tmp_path)["runs"] == runs


@pytest.mark.parametrize("mode", ["-o", "--drain"])
def test_a_daemon_is_noticed_and_its_runs_are_where_the_warning_says(mode, tmp_path):
    read_end, write_end = os.pipe()
    result = etfast("record", mode, "rec", *MANY, "daemon", 7, cwd=tmp_path, stdin=read_end)
    os.close(write_end)
    os.close(read_end)
    (warning,) = (line for line in result.stderr.splitlines() if "left a process running" in line)
    wait_for_runs(tmp_path / warning.split()[-1], 12)


def test_a_program_that_starts_after_the_command_has_ended_still_drains(tmp_path):
    read_end, write_end = os.pipe()
    later = 'exec 3<&0; (cat <&3; "$@") >/dev/null 2>&1 &'
    command = ("sh", "-c", later, "sh", *MANY, "in-turn", 7)
    etfast("record", "--drain", "rec", *command, cwd=tmp_path, stdin=read_end)
    os.close(write_end)
    os.close(read_end)
    wait_for_runs(tmp_path / "rec", 7)


def test_runs_of_a_process_that_dies_with_its_parent_are_drained(tmp_path):
    endless = f"{BUILD / 'plain_program'} {DEMO_MODEL} 0"
    script = f"{endless} >counted & while [ ! -s counted ]; do sleep 0.01; done; kill -9 $! $$"
    for attempt in range(4):
        folder = tmp_path / str(attempt)
        folder.mkdir()
        etfast("record", "--drain", "rec", "sh", "-c", script, cwd=folder, status=-9)
        assert check(folder)["runs"] - len((folder / "counted").read_text().split()) in (0, 1)


def test_a_log_can_be_read_while_tracers_follow_each_other_in_it(tmp_path):
    command = [ETFAST, "record", "--log", "rec", *MANY, "in-turn", "3000"]
    with subprocess.Popen(command, cwd=tmp_path) as recording:
        while recording.poll() is None and " runs" not in (
            etfast("report", tmp_path / "rec", status=None).stdout
        ):
            time.sleep(0.01)
        counts = [etfast_json("report", tmp_path / "rec")["summary"]["runs"] for _ in range(20)]
    assert max(counts) <= check(tmp_path)["runs"] == 3000


def test_a_ring_in_a_static_buffer_keeps_the_last_runs(tmp_path):
    options = ("--keep-last", "fit", "-o", "all")
    result = etfast("record", *options, *MANY, "ring", 300, cwd=tmp_path, text=False)
    (tmp_path / "rec").write_bytes(result.stdout)
    found = check(tmp_path)
    assert found["losses"]["dropped_runs"] == 0
    assert 0 < found["runs"] == 300 - found["losses"]["evicted_runs"]


def test_a_log_is_guarded_as_all_its_files_and_when_a_variable_names_it(tmp_path):
    result = etfast("record", "--log", "a.log", "-o", "a-1.log", "true", cwd=tmp_path, status=2)
    assert "two outputs" in result.stderr
    (tmp_path / "a.log").write_text("earlier")
    result = etfast("record", "true", cwd=tmp_path, env={"ETFAST_LOG": "a.log"}, status=2)
    assert "a.log" in result.stderr
