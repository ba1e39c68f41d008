"""`etfast record` loses no run, and its program behaves as it does without etfast."""

import json
import re
import shutil
import signal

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
