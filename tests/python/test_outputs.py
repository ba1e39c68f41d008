"""No output destroys a file that matters, and no input takes the command down."""

import os
import subprocess

import pytest

from tests.support.dumps import timed_runs
from tests.support.programs import BUILD, DEMO_MODEL, ETFAST, etfast, etfast_json

PROGRAM = BUILD / "plain_program"


@pytest.fixture
def folder(tmp_path):
    for name in ("a.pte", "b.pte", "model.bin"):
        (tmp_path / name).write_bytes(DEMO_MODEL.read_bytes())
    (tmp_path / "t.bin").write_text("tensors")
    (tmp_path / "script.sh").write_text("true")
    (tmp_path / "link").symlink_to("t.bin")
    (tmp_path / "here").symlink_to(".")
    etfast("run", "a.pte", "--runs", 2, "--drain", "d.etdp", cwd=tmp_path)
    os.link(tmp_path / "d.000.etdp", tmp_path / "hard")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run a.pte -o b.pte", "no command writes a model"),
        ("run a.pte -o model.bin", "no command writes a model"),
        ("run a.pte --tensors b.pte -o x", "no command writes a model"),
        ("record -o b.pte true", "no command writes a model"),
        ("record -o script.sh sh ./script.sh", "also an input"),
        ("report d.etdp -o model.bin", "no command writes a model"),
        ("run a.pte --tensors ./t.bin -o t.bin", "two outputs"),
        ("run a.pte --tensors link -o t.bin", "two outputs"),
        ("run a.pte --tensors here/new -o new", "two outputs"),
        ("run a.pte --tensors e.001.etdp --drain e.etdp", "two outputs"),
        ("record --log here/new -o new true", "two outputs"),
        ("report d.etdp -o d.000.etdp", "also an input"),
        ("report d.etdp -o hard", "also an input"),
        ("report d.etdp -o here/d.etdp", "also an input"),
        ("diff hard d.etdp -o d.000.etdp", "also an input"),
        ("convert - -o hard", "also an input"),
        ("run a.pte --input missing.npy --tensors t.bin -o x", "cannot open"),
        ("run a.pte --input script.sh --tensors t.bin --tracer etdumpgen -o x", "needs 32"),
        ("run a.pte --tensors t.bin -o /dev/full", "No space"),
    ],
)
def test_a_refused_command_changes_no_file(command, cause, folder):
    before = contents(folder)
    with (folder / "hard").open("rb") as stdin:
        assert cause in etfast(*command.split(), status=2, cwd=folder, stdin=stdin).stderr
    assert contents(folder) == before


def test_a_program_may_write_its_own_dump_where_the_output_goes(folder):
    for _ in range(2):
        etfast("record", "-o", "same.etdp", PROGRAM, "a.pte", 3, "same.etdp", cwd=folder)
    assert etfast_json("report", folder / "same.etdp")["summary"]["runs"] == 3


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_writing_to_a_descriptor_appends_where_the_shell_does(name, folder):
    with (folder / "t.bin").open("ab") as stdout:
        subprocess.run([ETFAST, "check", "hard", "-o", name], stdout=stdout, cwd=folder, check=True)
    assert (folder / "t.bin").read_text() == "tensors" + etfast("check", folder / "hard").stdout
    dump = etfast("run", "a.pte", "--runs", 2, "-o", name, cwd=folder, text=False).stdout
    assert dump.endswith(b"ETFF")


@pytest.mark.parametrize("kept_bytes", [0, -8])
def test_an_input_that_is_cut_while_it_is_mapped_is_an_error(kept_bytes, write, tmp_path):
    dump = write(*timed_runs([[("op", 1000)] * 100] * 10))
    os.mkfifo(tmp_path / "pipe")
    whole = dump.read_bytes()
    command = [ETFAST, "events", dump, tmp_path / "pipe", "-o", tmp_path / "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        # This waits until the first file has been mapped and checked.
        with (tmp_path / "pipe").open("wb") as pipe:
            os.truncate(dump, kept_bytes % len(whole))
            pipe.write(whole)
        assert f"{dump} was cut short while it was in use" in process.stderr.read()
    assert process.returncode == 2
    assert not list(tmp_path.glob("out.csv*"))
