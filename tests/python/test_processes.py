"""`etfast record` on programs that fork, die, run out of disk, or have a thousand tracers."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from tests.support.inspector import inspect
from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, ETFAST, decode, etfast, etfast_json

MANY = (BUILD / "many_tracers", DEMO_MODEL)
ENDLESS = (BUILD / "plain_program", DEMO_MODEL, 0)
MODES = ["-o", "--log", "--drain"]
POOL = """
import multiprocessing, sys, torch
from executorch.extension.pybindings._C import _load_for_executorch
torch.set_num_threads(1)
module = _load_for_executorch(sys.argv[1], enable_etdump=True)

def work(_):
    module.forward([torch.arange(4)])

if __name__ == "__main__":
    list(map(work, range(10)))
    with multiprocessing.get_context(sys.argv[2]).Pool(2) as pool:
        pool.map(work, range(200))
"""


def recorded(folder, *arguments, **options):
    """What `check` says of the recording named "rec", which must have lost nothing."""
    etfast("record", arguments[0], "rec", *arguments[1:], cwd=folder, **options)
    check = etfast_json("check", folder / "rec")
    assert check["losses_known"]
    assert not list(folder.glob("*.logs-*"))
    return check


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_python_pool_gives_exact_counts(mode, start, tmp_path):
    (tmp_path / "pool.py").write_text(POOL)
    command = (sys.executable, "pool.py", model("transformer"), start)
    assert recorded(tmp_path, mode, *command, timeout=120)["runs"] == 210


@pytest.mark.parametrize("mode", MODES)
def test_parent_and_children_each_record_their_own_runs(mode, tmp_path):
    check = recorded(tmp_path, mode, "--profile-every", 2, *MANY, "fork", 300)
    assert (check["runs"], check["blocks"]) == (910, 911)
    spans = Counter(
        row["spans"] for row in etfast_json("report", tmp_path / "rec", "--by", "run")["rows"]
    )
    assert sorted(spans.values()) == [455, 455]


def test_a_ring_in_a_mapped_log_survives_a_fork(tmp_path):
    check = recorded(tmp_path, "--log", "--keep-last", 20, *MANY, "fork", 100)
    assert (check["runs"], check["losses"]["evicted_runs"]) == (60, 250)


@pytest.mark.parametrize("variable", ["ETFAST_OUTPUT", "ETFAST_LOG", "ETFAST_DRAIN"])
def test_a_variable_set_by_hand_counts_no_run_twice_across_a_fork(variable, tmp_path):
    etfast(
        "record",
        "env",
        "-u",
        "ETFAST_RECORDING",
        f"{variable}=rec",
        *MANY,
        "fork",
        20,
        cwd=tmp_path,
    )
    assert etfast_json("check", tmp_path / "rec")["runs"] == 70


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("end", "status"), [("_exit", 0), ("exec", 0), ("abort", -signal.SIGABRT)])
def test_every_finished_run_arrives_however_the_process_ends(mode, end, status, tmp_path):
    assert recorded(tmp_path, mode, *MANY, end, 7, status=status)["runs"] == 7


@pytest.mark.parametrize("mode", [["-o"], ["--drain"], ["-o", "--log", "own.log"]])
@pytest.mark.parametrize("how", ["dumps", "static"])
def test_runs_arrive_though_the_program_takes_dumps_of_its_own(mode, how, tmp_path):
    assert recorded(tmp_path, *mode, "--profile-every", 3, *MANY, how, 23)["runs"] == 23
    assert etfast_json("report", tmp_path / "rec")["summary"]["detailed_runs"] == 8


@pytest.mark.parametrize(
    "mode", [["-o"], ["--drain", "--memory-limit", "64K", "--drain-file-size", "200K"]]
)
def test_200_kills_leave_every_finished_run_whole_and_once(mode, tmp_path):
    chance = random.Random(13)
    for kill in range(200):
        folder = tmp_path / str(kill)
        folder.mkdir()
        script = "echo $$; exec $0 $1 $2"
        command = map(
            str, [ETFAST, "record", mode[0], "rec", *mode[1:], "sh", "-c", script, *ENDLESS]
        )
        with subprocess.Popen(
            list(command), stdout=subprocess.PIPE, cwd=folder, start_new_session=True
        ) as process:
            program = int(process.stdout.readline())
            process.stdout.readline()
            time.sleep(chance.uniform(0, 0.01))
            # A supervisor signals the whole group, and then again while the output is written.
            if kill % 2:
                os.kill(program, signal.SIGKILL)
            while not kill % 2 and process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
                time.sleep(0.0005)
            announced = 1 + len(process.stdout.read().split())
        report = etfast_json("report", folder / "rec", "--by", "run")
        assert announced <= len(report["rows"]) <= announced + 1
        assert len({row["spans"] for row in report["rows"]}) == 1
        assert (report["losses_known"], report["unfinished_runs"]) == (True, 0)
        assert not any(report["losses"].values())
        if kill % 50 == 0:
            decode(*folder.iterdir())


def test_when_record_itself_is_killed_its_logs_still_read(tmp_path):
    command = map(str, [ETFAST, "record", "-o", "rec", *ENDLESS])
    with subprocess.Popen(
        list(command), stdout=subprocess.PIPE, cwd=tmp_path, start_new_session=True
    ) as process:
        for _ in range(20):
            process.stdout.readline()
        os.killpg(process.pid, signal.SIGKILL)
        announced = 20 + len(process.stdout.read().split())
    runs = etfast_json("report", *tmp_path.glob("rec.logs-*/all.log"))["summary"]["runs"]
    assert announced <= runs <= announced + 1


@pytest.mark.parametrize("mode", ["-o", "--drain"])
def test_a_process_that_outlives_the_command_is_named(mode, tmp_path):
    reader, writer = os.pipe()
    result = etfast("record", mode, "rec", *MANY, "orphan", 3, cwd=tmp_path, stdin=reader)
    assert "left a process running" in result.stderr
    assert not etfast_json("check", tmp_path / "rec", status=1)["losses_known"]
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("limit", [4096, 100_000, 300_000, 700_000, 1_500_000])
def test_a_disk_that_fails_is_told_and_costs_the_program_nothing(mode, limit, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    small = ("--memory-limit", "64K") if mode == "--drain" else ()
    command = ("record", mode, "rec", *small, *MANY, "_exit", 500)
    result = etfast(*command, cwd=tmp_path, preexec_fn=limit_files, status=None)
    assert "File too large" in result.stderr
    names = {path.name.replace(".000.etdp", "") for path in tmp_path.iterdir()}
    # The limit is for each file, so `record` can put a drain's last runs into another.
    paths = [tmp_path / "rec"] if "rec" in names else tmp_path.glob("rec.logs-*/all.log")
    checks = [etfast_json("check", path, status=None) for path in paths]
    assert result.returncode == (0 if sum(check["runs"] for check in checks) == 500 else 2)
    for check in (check for check in checks if check["losses_known"]):
        assert check["runs"] + check["losses"]["dropped_runs"] == 500


def test_an_output_that_cannot_be_written_keeps_the_logs_and_exits_with_2(tmp_path):
    result = etfast(
        "record", "-o", "/dev/full", *MANY, "_exit", 3, status=2, env={"TMPDIR": tmp_path}
    )
    (logs,) = tmp_path.glob("*/all.log")
    assert f"is in {logs}: cannot write /dev/full: No space" in result.stderr
    assert etfast_json("check", logs)["runs"] == 3
    assert "was not written" in etfast("record", "-o", tmp_path / "none", "true", status=2).stderr


@pytest.mark.parametrize("mode", [None, *MODES])
def test_a_thousand_modules_at_once_fit_in_4_gb_of_addresses(mode, tmp_path):
    limited = (
        "sh",
        "-c",
        'ulimit -v 3906250 && ulimit -n 1024 && exec "$0" "$@"',
        *MANY,
        "at-once",
        1000,
    )
    if mode:
        assert recorded(tmp_path, mode, *limited)["runs"] == 1000
        assert bytes_in(tmp_path) < 1000 * 30_000
    else:
        assert "etfast:" not in etfast("record", *limited).stderr


@pytest.mark.parametrize("mode", MODES)
def test_a_module_a_request_takes_a_few_files_and_the_room_of_its_runs(mode, tmp_path):
    check = recorded(tmp_path, mode, *MANY, "in-turn", 300)
    assert check["runs"] == 300
    assert len(list(tmp_path.iterdir())) <= 6
    # Each tracer adds its names and its context.
    assert bytes_in(tmp_path) < check["events"] * (22 if mode == "--log" else 52) + 300 * 1024


def test_one_name_brings_its_own_members_once_and_counts_those_that_are_gone(tmp_path):
    def check(*names, status=0):
        found = etfast_json("check", *names, cwd=tmp_path, status=status)
        return found["runs"], found["missing_files"]

    etfast("record", "--log", "app.log", *MANY, "at-once", 4, cwd=tmp_path)
    assert (
        check("app.log")
        == check(*sorted(tmp_path.iterdir()))
        == check("app.log", "app-2.log")
        == (4, 0)
    )
    assert check("app-2.log") == (1, 0)
    (tmp_path / "app-2.log").unlink()
    assert check("app.log", status=1) == (3, 1)
    etfast("convert", "app.log", "-o", "app.etdp", cwd=tmp_path)
    assert check("app.etdp", status=1) == (3, 1)
    (tmp_path / "app.log").unlink()
    etfast("record", "--log", "app.log", *MANY, "at-once", 2, cwd=tmp_path)
    assert check("app.log") == (2, 0)


def test_the_inspector_loads_what_several_processes_left(tmp_path):
    recorded(tmp_path, "-o", *MANY, "fork", 5)
    assert len(inspect(tmp_path / "rec").event_blocks[1].events[0].perf_data.raw) == 25
