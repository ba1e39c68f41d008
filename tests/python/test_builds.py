"""Other ways of compiling against etfast, and the samples in the docs."""

import graphlib
import re
import sys
from pathlib import Path

import pytest
import torch

from tests.support.models import model
from tests.support.programs import (
    BUILD,
    DEMO_MODEL,
    ROOT,
    SDK,
    SDK_FLAGS,
    SDK_LINK,
    etfast,
    etfast_json,
    run,
)

INCLUDE = f"-I{ROOT}/include"
LIBRARY = (BUILD / "libetfast.a", "-ldl")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_etf_disable_leaves_the_code_of_a_program_without_tracing(level, tmp_path):
    source = (ROOT / "examples/traced_kernels.c").read_text()
    stripped = re.sub(r"(?m)^ *(ETF_|#include <etfast).*\n", "", source)
    assert "etf_" not in stripped

    def compiled(text, *flags):
        (tmp_path / "example.c").write_text(text)
        run(
            "cc",
            "-std=c11",
            "-Wall",
            "-Wextra",
            "-Werror",
            level,
            INCLUDE,
            *flags,
            "-c",
            "example.c",
            cwd=tmp_path,
        )
        return run("size", "example.o", cwd=tmp_path).stdout, run(
            "nm", "example.o", cwd=tmp_path
        ).stdout

    assert compiled(source, "-DETF_DISABLE") == compiled(stripped) != compiled(source)


def test_builds_for_size_for_speed_and_for_a_system_record_the_same(tmp_path):
    folders = ("format", "record", "write")
    sources = [path for folder in folders for path in (ROOT / "src" / folder).glob("*.c")]
    events = []
    for has_os, speed in ((0, 0), (0, 1), (1, 1)):
        flags = (f"-DETF_HAS_OS={has_os}", f"-DETF_FAVOUR_SPEED={speed}", INCLUDE, f"-I{ROOT}/src")
        program = (ROOT / "tests/c/every_record.c", *sources, "-o", tmp_path / "program")
        run("cc", "-std=c11", "-O1", "-Wall", "-Wextra", "-Werror", *flags, *program)
        (tmp_path / "trace").write_bytes(run(tmp_path / "program", text=False).stdout)
        events.append(etfast("events", tmp_path / "trace").stdout)
    assert events[0] == events[1] == events[2]
    assert events[0].count("Method::execute") > 10


def test_the_adapter_records_aten_tensors(tmp_path):
    home = Path(torch.__file__).parent
    flags = [
        "-std=c++20",
        "-DUSE_ATEN_LIB",
        INCLUDE,
        f"-isystem{home}/include",
        f"-isystem{home}/include/torch/csrc/api/include",
        f"-isystem{SDK}/include",
    ]
    link = [*LIBRARY, *SDK_LINK, f"-L{home}/lib", f"-Wl,-rpath,{home}/lib", "-ltorch_cpu", "-lc10"]
    run("c++", *flags, ROOT / "tests/cpp/aten_mode.cpp", *link, "-o", tmp_path / "aten")
    run(tmp_path / "aten", tmp_path / "run.etdp", tmp_path / "run.bin")
    rows = etfast_json("tensors", tmp_path / "run.etdp", "--buffer", tmp_path / "run.bin")["rows"]
    assert [(row["dtype"], row["shape"], row["min"], row["max"], row["mean"]) for row in rows] == [
        ("bfloat16", [4, 3], 0, 11, 5.5),
        ("float32", [3], 2, 10, 6),
        ("float32", [2, 4], 4, 7, 5.5),
    ]


def test_the_shared_library_exports_the_headers_functions_and_no_others():
    headers = " ".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    declared = set(re.findall(r"ETF_API [\w *\n]*?\b(etf_\w+)\(", headers))
    assert (
        set(run("nm", "-D", "--defined-only", "-j", BUILD / "libetfast.so").stdout.split())
        == declared
    )


def test_dependencies_point_one_way():
    layers = ["format", "record", "write", "os", "host", "base", "read", "model", "runs"]
    layers += [
        "options",
        "stats",
        "report",
        "findings",
        "tensors",
        "accuracy",
        "plan",
        "diff",
        "events",
    ]
    layers += ["render", "terminal", "device", "measure", "launch", "cli"]
    for path in (ROOT / "src").glob("*/*.[ch]"):
        for used in re.findall(r'#include "(\w+)/', path.read_text()):
            assert layers.index(used) <= layers.index(path.parent.name), path


def test_only_the_os_folder_asks_which_system_it_is():
    for path in (ROOT / "src").glob("*/*.[ch]"):
        if path.parent.name != "os":
            assert not re.search(r"__linux__|__APPLE__|__ANDROID__|_WIN32", path.read_text()), path


def test_no_two_files_depend_on_each_other():
    objects = [
        path
        for target in ("etfast_objects", "etfast_tools")
        for source in (ROOT / "src").glob("*/*.c")
        for path in (BUILD / "CMakeFiles" / f"{target}.dir").glob(f"{source.relative_to(ROOT)}.o")
    ]
    assert len(objects) > 50

    def symbols(kind):
        lines = run("nm", "--extern-only", kind, "-A", "-P", *objects).stdout.splitlines()
        return [line.split()[:2] for line in lines]

    homes = {name: path for path, name in symbols("--defined-only")}
    uses = {f"{path}:": set() for path in objects}
    for path, name in symbols("-u"):
        uses[path] |= {homes[name]} if name in homes else set()
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) == len(objects)


def samples(language):
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        for number, code in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())
        ):
            yield pytest.param(code, id=f"{page.stem}-{number}")


@pytest.fixture
def workspace(tmp_path):
    """The files that the samples speak of."""
    for name, source in (
        ("model.pte", DEMO_MODEL),
        ("cnn.pte", model("cnn")),
        ("before.pte", model("cnn")),
        ("after.pte", model("cnn_xnnpack")),
        ("cnn.etrecord", model("cnn").with_suffix(".etrecord")),
    ):
        (tmp_path / name).write_bytes(source.read_bytes())
    for name in ("model", "cnn"):
        etfast("run", f"{name}.pte", "-o", f"{name}.etdp", cwd=tmp_path)
    return tmp_path


@pytest.mark.parametrize("code", samples("c"))
def test_c_samples_compile_and_run(code, workspace):
    (workspace / "sample.c").write_text(code)
    command = ("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", INCLUDE, "sample.c")
    run(*command, *((*LIBRARY, "-o", "sample") if "int main" in code else ["-c"]), cwd=workspace)
    if "int main" in code:
        run(workspace / "sample", cwd=workspace)


@pytest.mark.parametrize("code", samples("cpp"))
def test_cpp_samples_compile_and_run(code, workspace):
    (workspace / "sample.cpp").write_text(code)
    link = (
        *LIBRARY,
        *SDK_LINK,
        "-Wl,--no-as-needed",
        "-lexecutorch_kernels_optimized",
        "-o",
        "sample",
    )
    run(
        "c++",
        "-std=c++17",
        "-Wall",
        "-Werror",
        INCLUDE,
        *SDK_FLAGS,
        "sample.cpp",
        *(link if "int main" in code else ["-c"]),
        cwd=workspace,
    )
    if "int main" in code:
        run(workspace / "sample", cwd=workspace)


@pytest.mark.parametrize("code", samples("python"))
def test_python_samples_run(code, workspace):
    run(sys.executable, "-c", code, cwd=workspace, env={"PYTHONPATH": ROOT / "python"})


@pytest.mark.parametrize("code", samples("bash"))
def test_command_samples_run(code, workspace):
    run("bash", "-ec", f'PATH="{BUILD}:$PATH"\n{code}', cwd=workspace)


@pytest.mark.parametrize(
    "guide", sorted((ROOT / "docs/guides").glob("*.md")), ids=lambda path: path.stem
)
def test_a_guide_can_be_followed_from_top_to_bottom(guide, workspace):
    if guide.stem == "llm":
        (workspace / "llm.pte").write_bytes(model("llm").read_bytes())
    blocks = re.findall(r"(?ms)^```(python|bash)\n(.*?)^```", guide.read_text())
    assert blocks
    for language, code in blocks:
        (test_python_samples_run if language == "python" else test_command_samples_run)(
            code, workspace
        )


def test_every_link_in_the_docs_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []
