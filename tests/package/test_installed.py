"""etfast as users get it: installed, with the checkout gone."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

from tests.support.models import model
from tests.support.programs import DEMO_MODEL, NEWEST, RELEASES, ROOT, SDK, build_program, run

EXECUTORCH = f"executorch=={NEWEST}"


def copy_checkout(to):
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, to / name)
    return to


def build_consumer(folder, prefix, sdk):
    source = shutil.copytree(ROOT / "tests/package/consumer", folder / "consumer")
    for name in ("examples/traced_kernels.c", "tests/cpp/plain_program.cpp"):
        shutil.copy(ROOT / name, source)
    (source / "adapter.cpp").write_text(
        (ROOT / "docs/etdumpgen.md").read_text().partition("```cpp")[2].partition("```")[0]
    )
    run("cmake", "-S", source, "-B", source, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix};{sdk}")
    run("cmake", "--build", source)
    shutil.copy(DEMO_MODEL, source / "model.pte")
    for command in (
        ["with_etfast", "a.etdp", "a.bin"],
        ["with_shared", "b.etdp", "b.bin"],
        ["with_adapter"],
        ["with_stand_in", "model.pte", 2, "c.etdp"],
    ):
        run(source / command[0], *command[1:], cwd=source)
    assert run(
        prefix / "bin/etfast", "check", "a.etdp", "b.etdp", "c.etdp", cwd=source
    ).stdout.startswith("a.etdp and 2 more: valid, with 42 runs")


def check_run_and_record(etfast, sdk, version):
    report = run(etfast, "run", DEMO_MODEL, "--top", 0).stdout
    assert "aten::addmm.out" in report
    assert f"ExecuTorch {version}, from the environment" in report
    for name in ("plain_program", "untraced_program"):
        program = build_program(name, sdk, Path(name).absolute(), "-pthread")
        run(etfast, "record", "--profile-every", 2, "-o", "run.etdp", program, DEMO_MODEL, 6)
        report = run(etfast, "report", "run.etdp", "--verbose").stdout
        assert "6 runs, 3 with operator detail" in report
        assert f"executorch {version}" in report


def install(requirement, folder):
    """Into an empty environment. It gives that environment's python and etfast."""
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", requirement)
    assert not re.search("torch", run(folder / "bin/python", "-m", "pip", "list").stdout)
    return folder / "bin/python", folder / "bin/etfast"


def check_runs_on_its_own_copy(etfast):
    report = run(etfast, "run", DEMO_MODEL, "--top", 0).stdout
    assert "aten::addmm.out" in report
    assert f"ExecuTorch {NEWEST}, the copy that comes with etfast" in report


def test_a_commit_installs_and_runs_a_model_with_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    original = copy_checkout(tmp_path / "original")
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "test"]):
        run("git", *command, cwd=original)
    _, etfast = install(f"git+file://{original}", tmp_path / "env")
    shutil.rmtree(original)
    check_runs_on_its_own_copy(etfast)
    assert "XnnpackBackend" in run(etfast, "run", model("cnn_xnnpack"), "--top", 0).stdout


def manylinux_wheel(folder):
    """It is built from an sdist, so that must hold every file."""
    run(sys.executable, "-m", "build", "--sdist", "-o", folder, copy_checkout(folder / "checkout"))
    run("tar", "-xf", *folder.glob("*.tar.gz"), "--strip-components=1", cwd=folder)
    (folder / ".venv").symlink_to(ROOT / ".venv")
    run("make", "--assume-old=.venv/wheel.ready", "wheel", cwd=folder)
    (wheel,) = (folder / "dist").iterdir()
    assert "manylinux" in wheel.name
    names = zipfile.ZipFile(wheel).namelist()
    assert not [name for name in names if ".libs/lib" in name]
    assert "etfast/lib/etfast/executorch/licences/executorch" in names
    return wheel


def test_the_wheel_works_alone_and_beside_each_executorch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python, etfast = install(manylinux_wheel(tmp_path / "source"), tmp_path / "env")
    shutil.rmtree(tmp_path / "source")

    stored = ROOT / "tests/stored/v1.etdump"
    assert "7 runs" in run(etfast, "report", stored).stdout
    assert (
        run(
            python,
            "-c",
            "import etfast, sys; print(etfast.read(sys.argv[1]).report()['summary']['runs'])",
            stored,
        ).stdout
        == "7\n"
    )
    check_runs_on_its_own_copy(etfast)
    assert (
        f"pip install {EXECUTORCH}"
        in run(etfast, "record", "--", python, "-c", "import executorch", status=1).stderr
    )

    prefix = next((tmp_path / "env").glob("lib/*/site-packages/etfast"))
    sdk = prefix.with_name("executorch")
    for version in RELEASES["RUNS"]:
        run(python, "-m", "pip", "install", "--no-deps", "--no-compile", f"executorch=={version}")
        check_run_and_record(etfast, sdk, version)
    code = "import etfast; print(etfast.install_prefix())"
    assert run(python, "-c", code).stdout.strip() == str(prefix)
    build_consumer(tmp_path, prefix, sdk)


def test_make_install_gives_a_tree_that_can_be_moved(tmp_path):
    run("make", "install", f"PREFIX={tmp_path / 'first'}", cwd=ROOT)
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    check_runs_on_its_own_copy(prefix / "bin/etfast")
    build_consumer(tmp_path, prefix, SDK)
    flags = run(
        "pkg-config",
        "--cflags",
        "--libs",
        "etfast",
        env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"},
    ).stdout.split()
    run("cc", ROOT / "examples/traced_kernels.c", *flags, "-o", tmp_path / "with_pkg_config")


def test_cmake_alone_builds_the_c_parts(tmp_path):
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        tmp_path,
        "-G",
        "Ninja",
        "-DCMAKE_BUILD_TYPE=Debug",
        "-DCMAKE_CXX_COMPILER=false",
        "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON",
    )
    run("cmake", "--build", tmp_path)
    assert "7 runs" in run(tmp_path / "etfast", "report", ROOT / "tests/stored/v1.log").stdout
    assert (
        "built without ExecuTorch" in run(tmp_path / "etfast", "run", DEMO_MODEL, status=2).stderr
    )


def test_a_source_build_takes_the_stand_in_as_the_docs_say(tmp_path):
    lines = (
        (ROOT / "docs/unmodified-programs.md")
        .read_text()
        .partition("```cmake")[2]
        .partition("```")[0]
    )
    (tmp_path / "third-party").mkdir()
    (tmp_path / "third-party/etfast").symlink_to(ROOT)
    # The wheel's libraries play the targets of ExecuTorch's own build.
    (tmp_path / "third-party/executorch").mkdir()
    (tmp_path / "third-party/executorch/CMakeLists.txt").write_text(
        f"find_package(executorch REQUIRED COMPONENTS kernels_optimized PATHS {SDK} GLOBAL)\n"
        "foreach(name executorch_core executorch)\n  add_library(${name} INTERFACE)\n"
        "  target_link_libraries(${name} INTERFACE "
        "executorch::runtime executorch::kernels_optimized)\nendforeach()\n"
    )
    start = (
        "cmake_minimum_required(VERSION 3.28)\nproject(app C CXX)\n"
        f"add_executable(app {ROOT}/tests/cpp/plain_program.cpp)\n"
    )
    (tmp_path / "CMakeLists.txt").write_text(start + lines)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja")
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build/app", DEMO_MODEL, 2, tmp_path / "run.etdp")
    assert (tmp_path / "run.etdp").read_bytes().endswith(b"ETFF")
