"""`etfast record` stops no program from starting, whatever else that program has loaded."""

import shutil
import sys

import pytest

from tests.support.programs import (
    BUILD,
    DEMO_MODEL,
    NEWEST,
    RELEASES,
    SDK,
    build_program,
    etfast,
    etfast_json,
    run,
    sdk,
)


def recorded_runs(folder, *command, **options):
    etfast("record", "-o", folder / "all.etdp", *command, DEMO_MODEL, 3, **options)
    (group,) = etfast_json("report", folder / "all.etdp")["labels"]
    return group["method"], group["runs"]


def compile_c(folder, name, code, *flags):
    (folder / f"{name}.c").write_text(code)
    run("cc", folder / f"{name}.c", *flags, "-o", folder / name)
    return folder / name


@pytest.mark.parametrize("sanitizer", ["thread", "address"])
def test_a_program_with_a_sanitizer(sanitizer, tmp_path):
    program = build_program("plain_program", SDK, tmp_path / "program", f"-fsanitize={sanitizer}")
    assert recorded_runs(tmp_path, program, env={"ASAN_OPTIONS": "detect_leaks=0"}) == (
        "forward",
        3,
    )


def test_a_preloaded_library_with_much_static_tls_as_jemalloc_has(tmp_path):
    code = """#include <stdio.h>
    __attribute__((tls_model("initial-exec"))) __thread char room[32768];
    __attribute__((constructor)) void start(void) { room[0] = fputs("first\\n", stderr); }"""
    env = {"LD_PRELOAD": compile_c(tmp_path, "tls.so", code, "-shared", "-fPIC")}
    command = ("record", "-o", tmp_path / "all.etdp", BUILD / "plain_program", DEMO_MODEL, 3)
    result = run(BUILD / "etfast", *command, env=env)
    assert result.stderr.count("first") == 2
    assert etfast_json("report", tmp_path / "all.etdp")["summary"]["runs"] == 3


def test_a_program_that_takes_flatcc_from_the_stock_library(tmp_path):
    flags = ("-Wl,-z,now", tmp_path / "uses.o")
    code = "void flatcc_builder_clear(void *); void *uses = flatcc_builder_clear;"
    compile_c(tmp_path, "uses.o", code, "-c")
    program = build_program("plain_program", SDK, tmp_path / "program", *flags)
    assert "U flatcc_builder_clear" in run("nm", "-D", program).stdout
    assert recorded_runs(tmp_path, program) == ("forward", 3)


def test_each_plugin_with_a_runtime_of_its_own_keeps_it(tmp_path):
    symbol = "_ZN10executorch7runtime6Method7executeEv"
    plugins = [
        compile_c(
            tmp_path,
            f"plugin{number}.so",
            f"double {symbol}(long a, double b) {{ return a * b + {number}; }}\n"
            f"int ask(void) {{ return {symbol}(20, 0.5); }}",
            "-shared",
            "-fPIC",
        )
        for number in (1, 2)
    ]
    script = "import ctypes, sys; print([ctypes.CDLL(path).ask() for path in 2 * sys.argv[1:]])"
    assert etfast("record", sys.executable, "-c", script, *plugins).stdout == "[11, 12, 11, 12]\n"


def test_a_plugin_that_takes_anothers_addresses_does_not_get_its_runtime(tmp_path):
    symbol = "_ZN10executorch7runtime6Method7executeEv"
    shared = ("-shared", "-fPIC")
    for number in (1, 2):
        runtime = compile_c(
            tmp_path, f"r{number}.so", f"int {symbol}(void) {{ return {number}; }}", *shared
        )
        code = f"int {symbol}(void); int ask(void) {{ return 10 * {symbol}(); }}"
        compile_c(tmp_path, f"plugin{number}.so", code, *shared, runtime)
    script = """import _ctypes, ctypes, sys
for number in "1212":
    plugin = ctypes.CDLL(f"./plugin{number}.so")
    print(plugin.ask(), end=" ")
    _ctypes.dlclose(plugin._handle)"""
    assert etfast("record", sys.executable, "-c", script, cwd=tmp_path).stdout == "10 20 10 20 "


def test_a_reader_of_its_messages_that_has_gone_costs_no_file(tmp_path):
    record = f"{BUILD}/etfast record -o"
    run("sh", "-c", f"{record} none sleep 0.2 2>&1 | true", cwd=tmp_path)
    program = f"sleep 0.2; exec {BUILD}/untraced_program {DEMO_MODEL} 2>/dev/null"
    run("sh", "-c", f"{record} out sh -c '{program}' 2>&1 | true", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_an_install_whose_path_has_a_space(tmp_path):
    folder = tmp_path / "my tools"
    folder.mkdir()
    for name in ("etfast", "libetfast_preload.so", "libetfast_etdump.so"):
        shutil.copy(BUILD / name, folder)
    run(folder / "etfast", "record", "-o", tmp_path / "out", BUILD / "plain_program", DEMO_MODEL, 3)
    assert etfast_json("report", tmp_path / "out")["summary"]["runs"] == 3


def test_a_wheel_with_no_tracing_is_told_which_to_install(tmp_path):
    version = RELEASES["COMPILES"][-1]
    script = """import sys, torch
from executorch.extension.pybindings.portable_lib import _load_for_executorch
print(_load_for_executorch(sys.argv[1]).forward([torch.arange(4)])[0].shape)"""
    command = ("record", "-o", tmp_path / "out", sys.executable, "-c", script, DEMO_MODEL)
    result = etfast(*command, env={"PYTHONPATH": sdk(version).parent}, status=2)
    assert "torch.Size" in result.stdout
    advice = f"ExecuTorch {version} has no tracing; pip install executorch=={NEWEST}"
    assert result.stderr.count(advice) == 1
    assert "statically" not in result.stderr
