"""One build of etfast beside other releases of ExecuTorch, and beside ones yet to come."""

import re
import shutil

import pytest

from tests.support.models import model
from tests.support.programs import (
    BUILD,
    DEMO_MODEL,
    RELEASES,
    ROOT,
    SDK,
    build_program,
    etfast,
    etfast_json,
    run,
    sdk,
    sdk_flags,
)

TRACER = "runtime/core/event_tracer.h"


def beside(package):
    return {"LD_LIBRARY_PATH": package / "lib"}


def later_release(folder, header=None, old="", new=""):
    """A copy of the package, as version 9.0.0, with one change to a header."""
    shutil.copytree(SDK / "include", folder / "include")
    shutil.copytree(SDK / "lib", folder / "lib")
    (folder / "version.py").write_text('__version__ = "9.0.0+cpu"\n')
    if header:
        path = folder / "include/executorch" / header
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
    return folder


def record_plain_program(package, dump, program=BUILD / "plain_program"):
    errors = etfast("record", program, DEMO_MODEL, 2, dump, env=beside(package)).stderr
    return "".join(re.findall("etfast: .*", errors)), etfast_json("check", dump)[
        "written_by_etfast"
    ]


@pytest.mark.parametrize("version", RELEASES["RUNS"])
def test_run_and_record_work_with(version, tmp_path):
    dump = tmp_path / "run.etdp"
    etfast("run", model("cnn_xnnpack"), "-o", dump, env=beside(sdk(version)))
    assert etfast_json("report", dump)["context"]["executorch"] == version
    assert "Convolution" in etfast("report", dump, "--top", 0).stdout
    program = build_program("plain_program", sdk(version), tmp_path / "program")
    assert record_plain_program(sdk(version), dump, program) == ("", True)


@pytest.mark.parametrize(
    ("header", "old", "new"),
    [
        (TRACER, " protected:", " protected:\n  // A comment; with {marks}.\n"),
        (TRACER, " protected:", "  int added() const { return 1; }\n protected:"),
        ("runtime/executor/method.h", " private:", " private:\n  int added_;"),
        ("extension/module/module.h", " protected:", " protected:\n  int added_;"),
    ],
)
def test_a_later_release_with_the_same_interfaces_works(header, old, new, tmp_path):
    package = later_release(tmp_path, header, old, new)
    assert "ExecuTorch 9.0.0" in etfast("run", DEMO_MODEL, env=beside(package)).stdout
    assert record_plain_program(package, tmp_path / "run.etdp") == ("", True)


@pytest.mark.parametrize(
    ("header", "old", "new"),
    [
        (TRACER, " protected:", " protected:\n  int added_;"),
        (TRACER, " protected:", "  virtual void added() {}\n protected:"),
        (TRACER, "typedef uint32_t DebugHandle", "typedef uint64_t DebugHandle"),
        (TRACER, "kUnsetChainId = -1", "kUnsetChainId = -2"),
        ("devtools/etdump/etdump_flatcc.h", " private:", "  void added();\n private:"),
        ("runtime/executor/program.h", "Result<Method> load_method(", "Method* load_method("),
    ],
)
def test_another_layout_is_refused_with_the_command_that_rebuilds(header, old, new, tmp_path):
    package = later_release(tmp_path, header, old, new)
    errors, is_ours = record_plain_program(package, tmp_path / "run.etdp")
    assert not is_ours
    for message in (errors, etfast("run", DEMO_MODEL, env=beside(package), status=2).stderr):
        assert f"ExecuTorch 9.0.0 has another class layout in {header}" in message
        assert f"ETFAST_EXECUTORCH_DIR='{package}' make" in message


def test_without_headers_only_the_very_same_library_will_do(tmp_path):
    package = later_release(tmp_path)
    shutil.rmtree(package / "include")
    assert record_plain_program(package, tmp_path / "run.etdp") == ("", True)
    with open(package / "lib/libexecutorch_etdump.so", "ab") as library:
        library.write(b"rebuilt")
    errors, is_ours = record_plain_program(package, tmp_path / "run.etdp")
    assert "may have another class layout" in errors
    assert not is_ours


def test_a_release_that_lacks_a_function_gets_the_loaders_reason(tmp_path):
    library = later_release(tmp_path) / "lib/libexecutorch.so"
    library.write_bytes(library.read_bytes().replace(b"6Method7executeEv", b"6Method7renamedEv"))
    errors = etfast("run", DEMO_MODEL, env=beside(tmp_path), status=2).stderr
    assert "ETFAST_EXECUTORCH_DIR=" in errors
    assert "undefined symbol" in errors


def test_every_name_in_the_fingerprint_is_in_its_header():
    table = (ROOT / "executorch/layout/fingerprint.c").read_text()
    rows = re.findall(r'\{"(\S+\.h)",([^}]*)\}', table)
    assert len(rows) > 20
    for header, rest in rows:
        words = set(re.findall(r"\w+", (SDK / "include/executorch" / header).read_text()))
        assert set(re.findall(r"\w+", " ".join(re.findall(r'"(.*?)"', rest)))) <= words, header


@pytest.mark.parametrize("version", RELEASES["COMPILES"] + RELEASES["RUNS"])
def test_the_adapter_the_allocator_and_the_stand_in_compile_with(version, tmp_path):
    # Wheels before 1.5 leave out devtools' headers, and those before 1.3 the executor's.
    (tmp_path / "executorch").mkdir()
    (tmp_path / "executorch/devtools").symlink_to(SDK / "include/executorch/devtools")
    has_executor = (sdk(version) / "include/executorch/runtime/executor").exists()
    sources = ["etdump_gen", "data_sinks", *(["session"] if has_executor else [])]
    (tmp_path / "all.cpp").write_text(
        "#include <etfast/executorch_allocator.hpp>\n"
        + "".join(f'#include "stand_in/{name}.cpp"\n' for name in sources)
        + "void use(executorch::runtime::MemoryAllocator &inner) {\n"
        "  etfast::DeferredETDumpGen tracer;\n"
        '  etfast::TracingAllocator(inner, tracer, "a").allocate(1);\n}\n'
    )
    folders = [f"-I{ROOT / name}" for name in ("include", "src", "executorch")]
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", *sdk_flags(sdk(version)), *folders]
    run("c++", *flags, "-idirafter", tmp_path, "-fsyntax-only", tmp_path / "all.cpp")
