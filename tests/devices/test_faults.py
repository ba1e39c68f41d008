"""What goes wrong with a device, and what etfast leaves on it."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy
import pytest

from tests.support.devices import SSH, wait_until
from tests.support.models import model
from tests.support.programs import DEMO_MODEL, ETFAST, etfast, etfast_json


def run_there(device, *arguments, address=SSH, **options):
    return etfast("run", *arguments, "--device", address, env=device.env, **options)


def entries(device):
    return sorted(path.name.split("-")[0] for path in device.home.glob(".etfast/*"))


def padded(path, size, filler=b"\0"):
    path.write_bytes(DEMO_MODEL.read_bytes().ljust(size, filler))
    return path


def start(device, address, *arguments):
    command = [ETFAST, *map(str, arguments), "--device", address]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | device.env, start_new_session=True, **options)


def wait_for_checkpoints(device):
    """For three, so that the later ones build on the first. It gives the runner's process id."""
    (runner,) = wait_until(lambda: device.processes("run"))
    written = lambda: int(re.search(r"wchar: (\d+)", Path(f"/proc/{runner}/io").read_text())[1])  # noqa: E731
    for _ in range(3):
        wait_until(lambda least=written() + 100_000: written() > least)  # noqa: B008
    return runner


def client_of(host):
    return int(Path(f"/proc/{host.pid}/task/{host.pid}/children").read_text())


@pytest.mark.parametrize("address", [SSH, "adb"])
@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (lambda host, _: os.killpg(host.pid, signal.SIGINT), 130, ""),
        (lambda host, _: os.kill(client_of(host), signal.SIGKILL), 2, "was lost"),
        (lambda _, runner: os.kill(runner, signal.SIGSEGV), 2, "died: Segmentation fault"),
        (lambda _, runner: os.kill(runner, signal.SIGKILL), 2, "may have run out of memory"),
    ],
    ids=["ctrl_c", "lost_connection", "crash", "kill"],
)
def test_a_fault_keeps_the_finished_runs_and_leaves_no_runner(
    fault, status, message, address, device, tmp_path
):
    dump = tmp_path / "run.etdp"
    host = start(device, address, "run", DEMO_MODEL, "--seconds", 600, "-o", dump)
    fault(host, wait_for_checkpoints(device))
    report, errors = host.communicate()
    assert (host.returncode, message in errors, "latency" in report) == (status, True, True), errors
    summary, rows = (etfast_json("report", dump)[key] for key in ("summary", "rows"))
    assert summary["runs"] > 10
    assert max(row["calls_per_run"] for row in rows) == max(
        row["calls_per_run"] for row in etfast_json("run", DEMO_MODEL)["rows"]
    )
    wait_until(lambda: not device.processes("") and entries(device) == ["bundle", "file"])


def test_a_killed_host_leaves_no_runner(device):
    host = start(device, SSH, "run", DEMO_MODEL, "--seconds", 600)
    wait_until(lambda: device.processes("run"))
    host.kill()
    host.communicate()
    wait_until(lambda: not device.processes("") and entries(device) == ["bundle", "file"])


def test_a_diff_that_loses_its_device_keeps_the_finished_processes(device):
    flags = ("--seconds", 600, "--cool-down", "200ms")
    host = start(device, SSH, "diff", DEMO_MODEL, DEMO_MODEL, *flags)
    wait_until(lambda: device.processes("2"))
    os.kill(client_of(host), signal.SIGKILL)
    report, errors = host.communicate()
    assert (host.returncode, "was lost" in errors, "latency" in report) == (2, True, True)


def test_a_full_disk_is_named_and_leaves_nothing_half_written(device, tmp_path):
    device.limit_disk("4m")
    assert "No space left" in run_there(device, DEMO_MODEL, status=2).stderr
    assert entries(device) == []
    device.limit_disk("30m")
    errors = run_there(device, padded(tmp_path / "large.pte", 20 << 20), status=2).stderr
    assert "large.pte (20.0 MiB) on ssh://" in errors
    assert "No space left" in errors
    assert entries(device) == ["bundle"]
    run_there(device, DEMO_MODEL)


def test_files_are_sent_once_and_the_cache_is_bounded_private_and_removable(device, tmp_path):
    (device.folder / "variables").write_text(f"ETFAST_TEST_CACHE_BYTES={5 << 20}")
    path = padded(tmp_path / "model.pte", 2 << 20)
    run_there(device, path)
    before = device.bytes_sent()
    run_there(device, path, "--runs", 2)
    assert device.bytes_sent() - before < 100_000
    for filler in (b"a", b"b"):
        run_there(device, padded(path, 2 << 20, filler))
    assert sorted(one.read_bytes()[-1:] for one in device.home.glob(".etfast/file-*"))[-1] == b"b"
    assert entries(device) == ["bundle", "file", "file"]
    assert [(one.name, one.stat().st_mode & 0o777) for one in device.home.iterdir()] == [
        (".etfast", 0o700)
    ]
    assert "removed /home/.etfast" in etfast("clean", "--device", SSH, env=device.env).stderr
    assert not list(device.home.iterdir())


def test_on_android_the_folder_is_in_its_temporary_one(device):
    (device.root / "data/local/tmp").mkdir(parents=True)
    run_there(device, DEMO_MODEL, address="adb")
    assert list(device.root.glob("data/local/tmp/etfast/file-*"))
    assert not list(device.home.iterdir())


@pytest.mark.parametrize("address", [SSH, "adb"])
def test_file_names_and_notes_stay_text(address, device, tmp_path):
    code = "-'\"; mkdir owned $(mkdir owned) `mkdir owned` * é"
    paths = [tmp_path / side / f"{code}.pte" for side in "ab"]
    for path, name in zip(paths, ("cnn", "cnn_xnnpack"), strict=True):
        path.parent.mkdir()
        shutil.copy(model(name), path)
    flags = ("--device", address, "--runs", 2)
    context = etfast_json("run", paths[0], f"--note=a={code}", *flags, env=device.env)["context"]
    assert (context["model"], context["note.a"]) == (f"{code}.pte", code)
    diff = etfast_json("diff", *paths, *flags, "--seconds", 0.1, env=device.env)
    assert not diff["outputs"][0]["identical"]
    assert not [*device.home.rglob("owned"), *device.root.rglob("owned")]


def test_the_users_own_host_checks_hold_and_other_mistakes_are_named(device, tmp_path):
    assert "not found" in run_there(device, DEMO_MODEL, address="adb:other", status=2).stderr
    assert "ssh://[USER@]HOST" in run_there(device, DEMO_MODEL, address="phone", status=2).stderr
    assert (
        "cannot go with" in run_there(device, DEMO_MODEL, "--log", tmp_path / "a", status=2).stderr
    )
    bare = shutil.copy(ETFAST, tmp_path)
    errors = subprocess.run(
        [bare, "run", DEMO_MODEL, "--device", SSH], env=os.environ | device.env, capture_output=True
    ).stderr
    assert b"run `make bundle`" in errors
    shutil.rmtree(device.root / "sys")
    assert "may not read /sys" in run_there(device, model("cnn_xnnpack"), status=2).stderr
    (device.folder / "known_hosts").write_text("")
    assert "Host key verification failed" in run_there(device, DEMO_MODEL, status=2).stderr


def test_inputs_and_tensors_travel_without_python_or_a_temporary_folder(device, tmp_path):
    numpy.savez(tmp_path / "image.npz", numpy.linspace(-1, 1, 768).reshape(1, 3, 16, 16))
    flags = (model("cnn_xnnpack"), "--input", tmp_path / "image.npz", "-o", tmp_path / "dump")
    etfast("run", *flags, "--tensors", tmp_path / "here")
    run_there(device, *flags, "--tensors", tmp_path / "there")
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    assert etfast_json("tensors", tmp_path / "dump", "--buffer", tmp_path / "there")["rows"]
