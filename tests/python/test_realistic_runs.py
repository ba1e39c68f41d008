"""Threads, budgets and pacing, and what the system counted around the runs."""

import os
import re
import signal
import struct
import subprocess
import time
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median

import pytest

import etfast as package
from tests.support.models import model
from tests.support.programs import DEMO_MODEL, ETFAST, etfast, etfast_json, notes, sdk


@pytest.fixture
def dump(tmp_path):
    return tmp_path / "run.etdp"


@pytest.mark.parametrize("count", [1, 3])
def test_the_process_has_as_many_threads_as_were_asked_for(count, tmp_path):
    log = tmp_path / "run.log"
    command = [
        ETFAST,
        "run",
        model("cnn_xnnpack"),
        f"--threads={count}",
        "--seconds=600",
        f"--log={log}",
        "--interval=1ms",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and "latency" not in etfast("report", log, status=None).stdout:
            time.sleep(0.05)
        (runner,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        threads = len(list(Path(f"/proc/{runner}/task").iterdir()))
        process.kill()
    assert threads == count + 1, "one more waits for the command to end"
    report = etfast_json("report", log)
    assert report["context"]["threads"] == str(count)
    assert report["peak_memory"]["after_loading_bytes"] > 0


def test_a_list_of_thread_counts_gives_each_operators_speed_up(dump):
    text = etfast(
        "run",
        model("resnet_xnnpack"),
        "--threads",
        "2,1",
        "--runs",
        6,
        "--label",
        "mine",
        "-o",
        dump,
    ).stdout
    assert re.search(r"time/run +2 threads +1 thread +speed-up\nlatency p50", text)
    report = etfast_json("report", dump)
    two, one = report["labels"]
    assert (two["label"], two["threads"], two["speedup"], one["threads"]) == (
        "mine threads=2",
        2,
        1,
        1,
    )
    assert one["speedup"] == pytest.approx(two["latency_p50_us"] / one["latency_p50_us"])
    first, second = (row for row in report["rows"] if row["name"].startswith("Convolution"))
    assert second["speedup"] == pytest.approx(first["per_run_us"] / second["per_run_us"])
    for bad in ("0", "1,1", "1-3", "1,", "2000"):
        assert "different counts" in etfast("run", DEMO_MODEL, "--threads", bad, status=2).stderr


@pytest.mark.parametrize("name", ["mlp", "cnn_xnnpack"])
def test_counts_of_threads_take_turns_and_say_how_far_their_rounds_differ(name, dump):
    text = etfast("run", model(name), "--threads=1", "--threads=2", "--runs=33", "-o", dump).stdout
    runs = etfast_json("report", dump, "--by", "run")["rows"]
    rounds = [list(own) for _, own in groupby(runs, lambda run: run["label"])]
    assert [len(own) for own in rounds] == [6] * 8 + [9] * 2
    medians = [median(run["latency_us"] for run in own if not run["detailed"]) for own in rounds]
    spread = etfast_json("report", dump)["labels"][0]["round_spread_percent"]
    assert spread == pytest.approx(100 * (max(medians[::2]) / min(medians[::2]) - 1), abs=0.01)
    assert f"differ by up to {spread:.0f}%, so a smaller gain" in " ".join(text.split())
    ring = etfast("run", model(name), "--threads=1,2", "--keep-last=5", status=2)
    assert "run one at a time" in ring.stderr


@pytest.mark.parametrize("name", ["cnn", "cnn_xnnpack"])
@pytest.mark.parametrize("options", [(), ("--keep-last", 2, "--profile-every", 1000)])
def test_a_budget_ends_the_runs_with_some_of_each_kind(options, name, dump):
    etfast("run", model(name), "--seconds", 0.05, "--interval", "5ms", "-o", dump, *options)
    summary = etfast_json("report", dump)["summary"]
    assert 0 < summary["detailed_runs"] < summary["runs"] < 20


def test_runs_start_no_sooner_than_the_interval_says(dump):
    etfast("run", DEMO_MODEL, "--runs", 6, "--warmup", 0, "--interval", "20ms", "-o", dump)
    events = package.read(dump).to_pandas()
    starts = list(events[events["name"] == "Method::execute"]["start_ticks"])
    assert all(earlier < later for earlier, later in pairwise(starts))
    assert starts[-1] - starts[0] > 50e6
    assert etfast_json("report", dump)["context"]["interval"] == "20.0 ms"
    assert (
        "3 of 3 runs took longer" in etfast("run", DEMO_MODEL, "--runs=3", "--interval=1us").stderr
    )


def test_faults_and_switches_are_those_of_the_run_alone(dump):
    options = ("--runs", 8, "--warmup", 0, "--interval", "2ms", "--threads", 1)
    etfast("run", model("mlp"), *options, "-o", dump)
    cold, *others = etfast_json("report", dump, "--by", "run")["rows"]
    assert cold["minor_faults"] > 0 == min(run["minor_faults"] for run in others)
    assert min(run["voluntary_switches"] for run in others) == 0, "the pauses are not counted"


def test_a_run_that_was_stopped_is_said_to_have_waited(dump):
    command = [ETFAST, "run", model("resnet_xnnpack"), "--threads=1", "--seconds=3", "-o", dump]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, process_group=0) as process:
        while process.poll() is None:
            for signal_number in (signal.SIGSTOP, signal.SIGCONT):
                os.killpg(process.pid, signal_number)
                time.sleep(0.2)
    runs = etfast_json("report", dump, "--by", "run")["rows"]
    causes = {run["stall_cause"] for run in runs if run["latency_us"] > 150e3}
    assert causes
    assert causes <= {"waited", "preempted"}


@pytest.mark.parametrize(
    ("counts", "cause", "words"),
    [
        ((9, 1, 1, 0), "disk", "1 waited for the disk"),
        ((10**6, 0, 0, 1), "page_faults", "1 had many page faults"),
        ((1, 0, 0, 99), "preempted", "1 lost the CPU"),
        ((0, 0, 0, 0), "unseen", "1 showed no cause"),
    ],
)
def test_a_stalls_cause_follows_from_its_counts(counts, cause, words, dump):
    etfast("run", DEMO_MODEL, "--runs", 21, "--profile-every", 100, "-o", dump)
    events = package.read(dump).to_pandas()
    last = events[events["name"] == "Method::execute"].iloc[-1]
    end = struct.pack("<Q", last["end_ticks"])
    data = bytearray(dump.read_bytes().replace(end, struct.pack("<Q", last["end_ticks"] + 10**9)))
    struct.pack_into("<4I", data, data.rindex(struct.pack("<2I", 9, 24)) + 16, *counts)
    dump.write_bytes(data)
    assert etfast_json("report", dump, "--by", "run")["rows"][-1]["stall_cause"] == cause
    assert re.search(f"counters, .*{words[2:]}", notes("report", dump)["stalls"])


@pytest.mark.parametrize("options", [(), ("--compare",), ("--threads", "1,2")])
def test_peak_memory_holds_one_copy_of_the_weights(options, dump, tmp_path):
    path = model("resnet_xnnpack")
    etfast("run", path, "--runs", 4, "-o", dump, *options)
    peak = etfast_json("report", dump)["peak_memory"]
    before, loaded, ran = peak.values()
    assert path.stat().st_size < loaded - before < 2.5 * path.stat().st_size
    assert ran - loaded < path.stat().st_size / 4
    etfast("convert", dump, "--only-runs", 1, "-o", tmp_path / "one.etdp")
    assert etfast_json("report", tmp_path / "one.etdp")["peak_memory"] == peak


def test_the_runtimes_notes_show_only_when_asked_for():
    command, wordy = ("run", model("cnn_xnnpack")), {"LD_LIBRARY_PATH": sdk("1.5.1") / "lib"}
    assert etfast(*command, env=wordy).stderr == ""
    assert "ExecuTorch: Reading file" in etfast(*command, "--verbose", env=wordy).stderr


def test_peak_memory_leaves_out_the_log(tmp_path):
    """1,500 runs of the chain take 48 MB of log."""
    peaks = []
    for runs in (2, 1500):
        options = ("--runs", runs, "--profile-every", 1, "-o", tmp_path / "rec")
        etfast("run", model("add_chain"), *options)
        peaks.append(etfast_json("report", tmp_path / "rec")["peak_memory"]["after_running_bytes"])
    assert peaks[1] == pytest.approx(peaks[0], abs=1 << 20)
