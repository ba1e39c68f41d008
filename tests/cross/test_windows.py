"""Windows: a MinGW build under Wine, in a network namespace of its own."""

import shlex
import shutil
import subprocess

import pytest

from tests.support.cross import cross_build
from tests.support.programs import DEMO_MODEL, ROOT, etfast, require_program, run

STORED = ROOT / "tests/stored"
NAME = "модель 模型.etdp"


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """Runs a program of the build, and returns its output as bytes."""
    require_program("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-win32")
    require_program("wine", "wine wine64")
    folder = cross_build(
        "windows",
        ["all", "c_tests"],
        CMAKE_SYSTEM_NAME="Windows",
        CMAKE_C_COMPILER="x86_64-w64-mingw32-gcc",
    )
    prefix = tmp_path_factory.mktemp("wine")
    env = {"WINEPREFIX": prefix, "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8", "DISPLAY": ""}
    env["WINEDLLOVERRIDES"] = "mscoree,mshtml=d"
    # One process holds the namespace, so that Wine's server and its programs share it.
    with subprocess.Popen(
        ["unshare", "-Urn", "sh", "-c", "echo; exec cat"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        assert holder.stdout.readline()
        inside = ("nsenter", "-t", holder.pid, "-U", "-n", "--preserve-credentials")
        run(*inside, "sh", "-c", "(wineserver -p && wineboot -i) >/dev/null 2>&1", env=env)
        yield lambda program, *arguments, **options: run(
            *inside, "wine", folder / f"{program}.exe", *arguments, env=env, text=False, **options
        )
        run(*inside, "wineserver", "-k", env=env, status=None)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    etfast("run", DEMO_MODEL, "--label", "模型", "--tensors", "t.bin", "-o", NAME, cwd=folder)
    etfast("run", DEMO_MODEL, "-o", "other.etdp", cwd=folder)
    (folder / "über").mkdir()
    etfast("run", DEMO_MODEL, "--drain", "über/d.etdp", "--drain-file-size", "64K", cwd=folder)
    for path in (DEMO_MODEL, *STORED.glob("v*")):
        shutil.copy(path, folder)
    return folder


def test_the_c_tests_pass(wine, tmp_path):
    passed, failed = wine("c_tests", cwd=tmp_path).stdout.split()[::2]
    assert (int(passed) > 55, int(failed)) == (True, 0)


@pytest.mark.parametrize(
    "command",
    [
        f"report '{NAME}' --pte {DEMO_MODEL.name} --by instruction",
        "report other.etdp --format json",
        "report über/d.etdp --format csv",
        f"diff '{NAME}' other.etdp",
        f"tensors '{NAME}' --buffer t.bin",
        f"kernels {DEMO_MODEL.name}",
        "trace other.etdp",
        "html other.etdp",
        "convert other.etdp --only-runs 2-9 -o -",
        *(f"events {name}" for name in ("v1-console.txt", "v1-ring.log", "v2-members.log")),
        "check v1.log",
    ],
)
def test_a_command_prints_what_it_does_on_linux(command, wine, files):
    expected = etfast(*shlex.split(command), cwd=files, text=False, status=None)
    assert expected.stdout
    found = wine("etfast", *shlex.split(command), cwd=files, status=expected.returncode)
    assert found.stdout == expected.stdout


def test_standard_input_is_binary(wine, files):
    dump = (files / "other.etdp").read_bytes()
    assert b"\x1a" in dump
    assert wine("etfast", "convert", "-", "-o", "-", input=dump).stdout == dump


def test_an_output_replaces_a_file_but_never_an_input(wine, files):
    for _ in range(2):
        wine("etfast", "convert", "über\\d.etdp", "-o", "über\\出力.etdp", cwd=files)
    assert "valid" in etfast("check", files / "über/出力.etdp").stdout
    refusal = wine("etfast", "convert", "other.etdp", "-o", ".\\OTHER.etdp", cwd=files, status=2)
    assert b"is also an input" in refusal.stderr
    assert not list(files.rglob("*.part"))


def test_bad_input_and_commands_that_run_models_say_why(wine, files):
    for arguments, cause in (
        (("report", "über"), "directory"),
        (("report", "沒有"), "沒有"),
        (("run", DEMO_MODEL.name), "needs Linux or macOS"),
        (("record", "--", "app.exe"), "needs Linux"),
    ):
        assert cause in wine("etfast", *arguments, cwd=files, status=2).stderr.decode()
