"""The stand-in library, `etfast record`, and crashes under it."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from tests.support.inspector import inspect, rows_without_times
from tests.support.models import model
from tests.support.programs import (
    BUILD,
    DEMO_MODEL,
    ETFAST,
    SDK,
    decode,
    etfast,
    etfast_json,
    notes,
    run,
)

PROGRAM = BUILD / "plain_program"
SCRIPT = """
import sys, torch
from executorch.extension.pybindings.portable_lib import _load_for_executorch
module = _load_for_executorch(sys.argv[1], enable_etdump=True, debug_buffer_size=1 << 20)
for _ in range(3):
    module.forward([torch.arange(4)])
module.write_etdump_result_to_file(sys.argv[2] + ".etdp", sys.argv[2] + ".bin")
"""


def is_ours(dump):
    return etfast_json("check", dump)["written_by_etfast"]


def test_unmodified_python_bindings_record_through_etfast(tmp_path):
    command = (sys.executable, "-c", SCRIPT, model("transformer_xnnpack"))
    run(*command, tmp_path / "stock")
    result = etfast("record", "-o", tmp_path / "extra.etdp", "--", *command, tmp_path / "ours")
    assert result.stderr.count("etfast:") == 1
    assert result.stderr.endswith(f"read it with: etfast report {tmp_path}/extra.etdp\n")
    assert [is_ours(tmp_path / f"{name}.etdp") for name in ("stock", "ours", "extra")] == [
        False,
        True,
        True,
    ]
    stock, ours = (
        rows_without_times(
            tmp_path / f"{name}.etdp", debug_buffer_path=str(tmp_path / f"{name}.bin")
        )
        for name in ("stock", "ours")
    )
    assert ours == stock
    assert decode(tmp_path / "extra.etdp") == decode(tmp_path / "ours.etdp")


@pytest.mark.parametrize("program", ["plain_program_etdump", "plain_program_etdump_shared"])
def test_linking_the_stand_in_switches_a_program_over(program, tmp_path):
    run(BUILD / program, DEMO_MODEL, 6, tmp_path / "run.etdp", env={"ETFAST_PROFILE_EVERY": 3})
    assert etfast_json("report", tmp_path / "run.etdp")["summary"]["detailed_runs"] == 2
    assert "libexecutorch_etdump" not in run("readelf", "-d", BUILD / program).stdout


def test_the_stand_in_has_every_public_function_of_the_stock_library():
    def functions(library):
        lines = run("nm", "-DC", "--defined-only", library).stdout.splitlines()
        return {line[19:] for line in lines if line[17] == "T" and "executorch::etdump::" in line}

    missing = functions(SDK / "lib/libexecutorch_etdump.so") - functions(
        BUILD / "libetfast_etdump.so"
    )
    private = {
        "create_string_entry",
        "check_ready_to_add_events",
        "write_tensor_or_return_error",
        "etdump_flatcc_custom_init",
    }
    assert {name.partition("(")[0].rpartition("::")[2] for name in missing} == private


def test_output_status_and_signals_pass_through(tmp_path):
    result = etfast("record", "--", "sh", "-c", "cat; echo err >&2; exit 7", input="in", status=7)
    assert (result.stdout, result.stderr[:4]) == ("in", "err\n")
    assert "links ExecuTorch statically" in result.stderr
    etfast("record", "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
    assert "cannot run" in etfast("record", tmp_path / "missing", status=127).stderr
    script = "trap 'exit 9' TERM; echo ready; for i in $(seq 600); do sleep 0.05; done"
    with subprocess.Popen(
        [ETFAST, "record", "sh", "-c", script], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == 9


def test_it_says_why_nothing_was_recorded(tmp_path):
    assert "made no ETDumpGen" in etfast("record", PROGRAM, status=2).stderr
    assert (
        "EXECUTORCH_ENABLE_EVENT_TRACER"
        in etfast(
            "record", "-o", tmp_path / "out", PROGRAM, tmp_path / "missing.pte", 1, status=1
        ).stderr
    )
    assert not list(tmp_path.iterdir())


def test_several_processes_share_one_output_and_get_a_log_each(tmp_path):
    script = f"cd /; {PROGRAM} {DEMO_MODEL} 5 & {PROGRAM} {DEMO_MODEL} 7; wait"
    etfast(
        "record",
        "-o",
        "all.etdp",
        "--log",
        "app.log",
        "--memory-limit",
        "1M",
        "--skip",
        1,
        "--label",
        "decode",
        "sh",
        "-c",
        script,
        cwd=tmp_path,
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.etdp", "app-1.log", "app.log"]
    for files in (["all.etdp"], ["app.log", "app-1.log"]):
        assert (
            etfast_json("report", *files, "--block", "decode", cwd=tmp_path)["summary"]["runs"]
            == 10
        )
    etfast("record", "--drain", "d.etdp", PROGRAM, DEMO_MODEL, 9, cwd=tmp_path)
    assert etfast_json("report", tmp_path / "d.etdp")["summary"]["runs"] == 9


def test_a_kernel_that_segfaults_is_named(tmp_path):
    log, dump = tmp_path / "crash.log", tmp_path / "crash.etdp"
    etfast(
        "record",
        "--log",
        log,
        PROGRAM,
        DEMO_MODEL,
        9,
        env={"CRASH_IN_RUN": 4},
        status=-signal.SIGSEGV,
        cwd=tmp_path,
    )
    etfast("convert", log, "-o", dump)
    for path in (log, dump):
        assert (
            "stopped in `embedding.out` (instruction 0), within"
            in notes("report", path)["unfinished"]
        )
        assert etfast_json("check", path, status=1)["runs"] == 4
    assert len(inspect(dump).event_blocks[1].events[0].perf_data.raw) == 4


def test_200_kills_leave_every_finished_run_and_no_torn_event(tmp_path):
    run(PROGRAM, DEMO_MODEL, 1, tmp_path / "whole.etdp")

    def events(path):
        blocks = {}
        for row in map(json.loads, etfast("events", path, "--format", "jsonl").stdout.splitlines()):
            assert row["start_ticks"] <= row["end_ticks"] < row["start_ticks"] + 60 * 10**9
            blocks.setdefault(row["block"], []).append((row["name"], row["instruction"]))
        return list(blocks.values())

    load, whole = events(tmp_path / "whole.etdp")
    chance, log, in_kernel = random.Random(6), tmp_path / "killed.log", 0
    rings = [
        {},
        {"ETFAST_KEEP_LAST": "3"},
        {},
        {"ETFAST_KEEP_LAST": "fit", "ETFAST_MEMORY_LIMIT": "24K"},
    ]
    for kill in range(200):
        env = {
            **os.environ,
            "ETFAST_LOG": str(log),
            "ETFAST_MEMORY_LIMIT": "16M",
            **rings[kill % 4],
        }
        with subprocess.Popen(
            [BUILD / "plain_program_etdump", DEMO_MODEL, "0"], stdout=subprocess.PIPE, env=env
        ) as process:
            process.stdout.readline()
            time.sleep(chance.uniform(0, 0.008))
            process.kill()
            announced = 1 + len(process.stdout.read().split())
        first, *rest = events(log)
        assert first == load
        assert all(block == whole for block in rest[:-1])
        assert rest[-1] == whole[: len(rest[-1])]
        check = etfast_json("check", log, status=None)
        finished = check["runs"] + check["losses"]["evicted_runs"]
        assert announced <= finished <= announced + 1
        assert check["runs"] >= min(announced, 3) if kill % 2 else check["runs"] == finished
        in_kernel += any(span["name"].startswith("native_call_") for span in check["unfinished"])
        etfast("convert", log, "-o", tmp_path / "killed.etdp")
        if kill % 20 == 0:
            assert len(decode(tmp_path / "killed.etdp")[0]["run_data"]) == check["blocks"]
        log.unlink()
    assert in_kernel > 20
