"""`etfast record` loses no run, and its program behaves as it does without etfast."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, ETFAST, decode, etfast, etfast_json, run

HOST = BUILD / "hard_host"
MODES = ["-o", "--log", "--drain"]
EVERY_RUN = ("--profile-every", 1)


def whole_runs(path):
    """How many runs a recording has, which must have lost nothing."""
    check = etfast_json("check", path)
    assert check["losses_known"]
    assert not any(check["losses"].values())
    return check["runs"]


@pytest.mark.parametrize("how", ["load", "own-tracer"])
def test_a_long_recording_keeps_every_run_in_flat_memory(how, tmp_path):
    """3,000 runs of the chain take 96 MB of log."""
    alone_kib = int(run(HOST, model("add_chain"), "load", 3, "peak").stdout)
    command = (HOST, model("add_chain"), how, 3000, "peak")
    recorded_kib = int(etfast("record", *EVERY_RUN, "-o", tmp_path / "rec", *command).stdout)
    assert recorded_kib - alone_kib < 16 << 10
    assert [path.name for path in tmp_path.iterdir()] == ["rec"]
    report = etfast_json("report", tmp_path / "rec")
    assert (report["rows"][0]["calls"], whole_runs(tmp_path / "rec")) == (3000 * 1000, 3000)
    shutil.rmtree(tmp_path)


def test_a_memory_limit_does_not_limit_what_an_added_tracer_keeps(tmp_path):
    options = ("--memory-limit", "256K", *EVERY_RUN, "-o", tmp_path / "rec")
    etfast("record", *options, HOST, model("add_chain"), "load", 50)
    assert whole_runs(tmp_path / "rec") == 50
    assert len(decode(tmp_path / "rec")[0]["run_data"]) == 51


def test_a_large_output_has_every_process_and_leaves_out_the_run_that_crashed(tmp_path):
    crash = f"CRASH_IN_RUN=3 {BUILD}/plain_program {DEMO_MODEL} 9"
    script = f"{HOST} {model('add_chain')} load 600; exec env {crash}"
    (tmp_path / "rec").symlink_to("behind")
    (tmp_path / "behind").write_text("an older output")
    options = (*EVERY_RUN, "-o", tmp_path / "rec")
    etfast("record", *options, "sh", "-c", script, status=-signal.SIGSEGV)
    report = etfast_json("report", tmp_path / "behind")
    groups = [(group["model"], group["runs"]) for group in report["labels"]]
    assert groups == [("add_chain.pte", 600), (DEMO_MODEL.name, 3)]
    assert report["context"]["model"] == f"add_chain.pte, {DEMO_MODEL.name}"
    assert (report["unfinished_runs"], report["tick_hz"]) == (0, 1e9)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("steps", ["load step", "own-tracer step step", "own-tracer 1 step"])
def test_steps_are_kept_when_the_program_skips_its_exit_handlers(steps, mode, tmp_path):
    def recorded_names(path, *ending):
        etfast("record", mode, path, HOST, DEMO_MODEL, *steps.split(), *ending)
        lines = etfast("events", path, "--format", "jsonl").stdout.splitlines()
        return [json.loads(line)["name"] for line in lines]

    whole = recorded_names(tmp_path / "whole")
    assert "Method::step" in whole
    assert recorded_names(tmp_path / "quit", "quit") == whole


@pytest.mark.parametrize(("output", "how"), [("--log", "load"), ("-o", "own-tracer")])
def test_runs_that_do_not_fit_a_limit_are_counted_and_fail_the_command(output, how, tmp_path):
    options = (output, tmp_path / "rec", "--memory-limit", "256K")
    errors = etfast("record", *options, HOST, model("add_chain"), how, 50, status=2).stderr
    check = etfast_json("check", tmp_path / "rec", status=1)
    assert check["runs"] + check["losses"]["dropped_runs"] == 50
    assert (
        f"lost {50 - check['runs']} runs that did not fit in the log; raise --memory-limit"
        in errors
    )


@pytest.mark.parametrize("mode", MODES)
def test_a_recording_leaves_room_on_the_disk_for_the_program(mode, tmp_path):
    """Two processes would record 64 MB on a disk of 40, where the program then writes 19."""
    program = f"{HOST} {model('add_chain')} load 1000"
    program = f"{program} & {program}; wait; head -c 19M /dev/zero >own && echo written; rm own"
    limit = "--memory-limit 2M" if mode == "--drain" else ""
    script = f"""mount -t tmpfs -o size=40M tmpfs . && cd "$PWD" || exit
        {ETFAST} record --profile-every 1 {limit} {mode} rec sh -c '{program}'
        echo $?; {ETFAST} check rec --format json"""
    result = run("unshare", "-rm", "sh", "-c", script, cwd=tmp_path, status=1)
    written, status, check = result.stdout.split(maxsplit=2)
    assert (written, status) == ("written", "2")
    assert "No space left on device (etfast leaves at least half" in result.stderr
    lost = sum(
        int(count.replace(",", "")) for count in re.findall(r"lost ([\d,]+) run", result.stderr)
    )
    assert 0 < json.loads(check)["runs"] == 2000 - lost


# It prints the number of each signal that it gets. Unlike Python, C sees two that come at once.
LISTENER = """
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int main(int count, char **words) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  if (count > 1)
    setpgid(0, 0);
  for (int number = getpid(); dprintf(1, "%d\\n", number) && number != SIGUSR2;)
    sigwait(&all, &number);
}
"""


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    path = tmp_path_factory.mktemp("listener") / "listener"
    run("cc", "-x", "c", "-", "-o", path, input=LISTENER)
    return path


@contextlib.contextmanager
def listening(*command):
    """Gives record's process, which leads a group, and the listener's process id."""
    words = [ETFAST, "record", *command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            program = int(process.stdout.readline())
            os.kill(process.pid, signal.SIGUSR1)  # Once that has arrived, record is ready.
            assert int(process.stdout.readline()) == signal.SIGUSR1
            yield process, program
        finally:
            process.kill()


@pytest.mark.parametrize("leaves_group", [False, True])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGRTMIN])
def test_each_signal_arrives_once_whether_it_is_sent_to_the_group_or_to_record(
    number, leaves_group, listener
):
    with listening(listener, *["leave"] * leaves_group) as (process, _):
        for send in [os.killpg, os.kill] * 20:
            send(process.pid, number)
            assert int(process.stdout.readline()) == number
            # record passes signals on in turn, so a second copy would come before this one.
            os.kill(process.pid, signal.SIGRTMAX)
            assert int(process.stdout.readline()) == signal.SIGRTMAX
        os.kill(process.pid, signal.SIGUSR2)
        assert process.stdout.read().split() == [b"%d" % signal.SIGUSR2]
        assert process.wait() == 0


def test_pkill_etfast_would_not_take_the_witness_for_etfast(listener):
    with listening(listener) as (process, program):
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        (witness,) = set(map(int, children)) - {program}
        for name in ("comm", "cmdline"):
            assert b"etfast" not in Path(f"/proc/{witness}/{name}").read_bytes().replace(
                bytes(listener), b""
            )


def test_the_program_does_not_outlive_a_record_that_is_killed(listener):
    with listening(listener) as (process, _):
        process.kill()
        assert process.communicate(timeout=60)[0] == b""


def test_an_ignored_sigchld_stays_ignored_for_the_program_and_does_no_harm(tmp_path):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    shows = ("grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status")
    assert (
        etfast("record", *shows, preexec_fn=ignore).stdout == run(*shows, preexec_fn=ignore).stdout
    )
    etfast("record", "sh", "-c", "exit 7", preexec_fn=ignore, status=7)
    etfast("record", "-o", tmp_path / "rec", HOST, DEMO_MODEL, "load", 5, preexec_fn=ignore)
    assert whole_runs(tmp_path / "rec") == 5


WRONG = {"ETFAST_KEEP_LAST": "-3", "ETFAST_MEMORY_LIMIT": "12", "ETFAST_LABEL": "mine"}


def test_a_wrong_variable_is_named_and_the_others_still_count(tmp_path):
    command = (HOST, DEMO_MODEL, "load", 3, "load", 3)
    errors = etfast("record", "--log", tmp_path / "a", *command, env=WRONG).stderr
    assert errors.count("ETFAST_KEEP_LAST was ignored: --keep-last takes") == 1
    assert errors.count("ETFAST_MEMORY_LIMIT was ignored") == 1
    # With no record to print it, the report tells.
    run(BUILD / "plain_program_etdump", DEMO_MODEL, 6, env={**WRONG, "ETFAST_LOG": tmp_path / "b"})
    for name in "ab":
        summary = etfast_json("report", tmp_path / name)["summary"]
        assert (summary["label"], summary["runs"]) == ("mine", 6)
        text = " ".join(etfast("report", tmp_path / name).stdout.split())
        assert "ETFAST_KEEP_LAST, ETFAST_MEMORY_LIMIT" in text


def test_a_plugin_with_rtld_deepbind_keeps_executorchs_own_tracer(tmp_path):
    def record(plugin, status):
        command = (HOST, DEMO_MODEL, "own-tracer", 2, plugin, 2)
        result = etfast("record", "-o", tmp_path / plugin, *command, status=status)
        assert result.stdout == run(*command).stdout == "4\n"
        return result.stderr, etfast_json("report", tmp_path / plugin)

    _, report = record("plugin", 0)
    assert (report["summary"]["runs"], report["losses_known"]) == (7, True)
    errors, report = record("deep-plugin", 2)
    assert "opened with RTLD_DEEPBIND" in errors
    assert (report["summary"]["runs"], report["losses_known"]) == (4, False)
    assert etfast("record", HOST, DEMO_MODEL, "load", "deep-plugin").stdout == "4\n"


def as_root(*command):
    """It takes real root to become another user, so others need sudo without a password."""
    return (*(() if os.geteuid() == 0 else ("sudo", "-n")), *command)


@pytest.mark.parametrize(
    "mode",
    [["-o"], ["--log"], ["--drain"], ["--drain", "--memory-limit=256K", "--drain-file-size=1M"]],
)
@pytest.mark.parametrize(
    "steps",
    ["load 1 drop-root 600", "drop-root load 601", "load 1 drop-root 300 fork 200 load 100"],
)
def test_a_host_that_drops_root_keeps_every_run(steps, mode, tmp_path):
    """The other user may not even enter the recording's folder."""
    tmp_path.chmod(0o700)
    with tempfile.NamedTemporaryFile(suffix=".pte") as public:
        shutil.copy(DEMO_MODEL, public.name)
        os.chmod(public.name, 0o644)
        options = (mode[0], tmp_path / "rec", *mode[1:], *EVERY_RUN)
        run(*as_root(ETFAST, "record", *options, HOST, public.name, *steps.split()))
    assert whole_runs(tmp_path / "rec") == 601
    assert {(path.is_file(), path.stat().st_uid) for path in tmp_path.iterdir()} == {(True, 0)}
