"""The adapter on an emulated Cortex-M4, called through the wheel's own hooks."""

import re
from collections import Counter
from functools import cache

import pytest
import torch

from tests.cross.test_boards import TARGETS, figures, make
from tests.support.exports import Net, graph, save
from tests.support.programs import BUILD, ROOT, SDK_FLAGS, etfast, etfast_json, notes, run

COUNTER = "0x40028018"
SOURCES, BOARD = ROOT / "tests/cross/firmware", ROOT / "examples/cortex-m"
# ExecuTorch's toolchain file chooses hard-float.
TARGET = [*TARGETS["cortex-m4"][1].split(), "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
FLAGS = [*TARGET, "-ffunction-sections", "-fdata-sections", f"-I{ROOT}/include", f"-I{BOARD}"]
CXX_FLAGS = [
    "-std=c++17",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-fno-rtti",
    "-fno-exceptions",
    "-DET_LOG_ENABLED=0",
    *SDK_FLAGS,
]
LINK = ["-nostdlib", "-Wl,--gc-sections", "-T", BOARD / "mps2.ld"]
OUT = BUILD / "board_adapter"


@cache
def library(counter=""):
    make("library", f"COUNTER={counter}")
    return BUILD / f"cortex-m4{counter and '-'}{counter}" / "libetfast.a"


@cache
def runtime():
    OUT.mkdir(exist_ok=True)
    objects = OUT / "runtime.o", OUT / "board.o"
    run(
        "arm-none-eabi-g++",
        "-O2",
        *FLAGS,
        *CXX_FLAGS,
        "-c",
        SOURCES / "runtime.cpp",
        "-o",
        objects[0],
    )
    run(
        "arm-none-eabi-gcc",
        "-Os",
        "-ffreestanding",
        *FLAGS,
        "-c",
        BOARD / "board_mps2.c",
        "-o",
        objects[1],
    )
    return objects


@cache
def firmware(scene, counter="", buffer_bytes=400 << 10):
    tuning = ["-O2", f"-DETF_CYCLE_COUNTER_ADDRESS={counter}"] if counter else ["-Os"]
    path = OUT / f"{scene}{counter}_{buffer_bytes}.elf"
    choices = (f"-DSCENE={scene}", f"-DBUFFER_BYTES={buffer_bytes}", "-fno-threadsafe-statics")
    inputs = (SOURCES / "adapter.cpp", *runtime(), library(counter), "-lgcc")
    run("arm-none-eabi-g++", *tuning, *FLAGS, *CXX_FLAGS, *choices, *LINK, *inputs, "-o", path)
    return path


@cache
def record(*arguments):
    """The figures that the firmware printed, and the path of its dump."""
    path = firmware(*arguments)
    machine = "-machine mps2-an386 -display none -monitor none -serial stdio -nic none"
    options = f"{machine} -semihosting -icount shift=6"
    console = run("qemu-system-arm", *options.split(), "-kernel", path, input="").stdout
    text, dump = console.split("dump ")
    path.with_suffix(".etdp").write_bytes(bytes.fromhex(dump))
    return figures(text), path.with_suffix(".etdp")


def instructions_an_operator(*arguments):
    counts, _ = record(*arguments)
    return (counts["traced"] - counts["untraced"]) / 1000


def flash_bytes(scene):
    return int(run("arm-none-eabi-size", firmware(scene)).stdout.splitlines()[1].split()[0])


def spans(dump):
    rows = etfast("events", dump, "--format", "csv").stdout.splitlines()[1:]
    return [(row.split(",")[6], row.split(",")[8]) for row in rows]


def test_instructions_and_flash_stay_within_their_limits():
    plain, added_bytes = (
        instructions_an_operator("kPlain"),
        flash_bytes("kPlain") - flash_bytes("kUntraced"),
    )
    short, kernels = (
        instructions_an_operator("kConstant", COUNTER),
        instructions_an_operator("kKernels"),
    )
    print(
        f"a span {plain / 2}, in line {short / 2}, kernels {kernels / plain}, flash {added_bytes}"
    )
    assert 50 < plain / 2 <= 200
    assert 20 < short / 2 <= 110
    assert kernels / plain <= 0.75
    assert 3000 < added_bytes <= 7200
    linked = run("arm-none-eabi-nm", "-C", firmware("kPlain")).stdout
    assert not re.search(
        "append_value|put_value|sink|Describer|malloc|tag_run|put_sections", linked
    )


def mixed_name(instruction):
    if instruction % 7 < 2:
        long = "native_call_a_name_that_is_too_long_for_the_adapters_table.out"
        return None if instruction % 7 else long
    return f"native_call_{chr(ord('a') + instruction // 2 % 20)}{'a' * bool(instruction % 3)}"


@pytest.mark.parametrize("counter", ["", COUNTER])
@pytest.mark.parametrize("scene", ["kMixed", "kMixedKernels"])
def test_a_reused_buffer_gives_right_names_and_prim_ops_keep_their_calls(scene, counter):
    wanted = []
    for instruction in range(1000):
        name = mixed_name(instruction)
        names = [name] * bool(name) + ["OPERATOR_CALL"] * (scene == "kMixed" or not name)
        wanted += [(one, str(instruction)) for one in names]
    dump = record(scene, counter)[1]
    assert spans(dump) == [*wanted, ("Method::execute", "")]
    assert not any(etfast_json("check", dump)["losses"].values())


def test_methods_are_told_apart_and_their_latency_leaves_the_tracer_out():
    report = etfast_json("report", record("kMethods")[1])
    groups = {one["method"]: (one["runs"], one["detailed_runs"]) for one in report["labels"]}
    assert groups == {"encode": (2, 1), "decode": (6, 3)}
    assert {one["latency_includes_tracer"] for one in report["labels"]} == {False}
    assert (
        "latency and the framework's share include"
        in notes("report", record("kPlain")[1])["includes_tracer"]
    )


def test_values_are_logged_once_they_are_asked_for():
    counts, dump = record("kValues")
    assert (counts["before"], counts["after"]) == (0, 1)
    assert etfast_json("check", dump, status=1)["losses"]["lost_values"] == 1
    assert Counter(name for name, _ in spans(dump))["late"] == 1


def test_the_buffer_size_that_memory_and_report_give_is_enough_and_not_wasteful(tmp_path):
    def forward(_, x):
        for _ in range(1000):
            x = x + x
        return x

    pte = save(tmp_path / "chain.pte", graph(Net(forward), torch.ones(3)), xnnpack=False)
    beforehand = etfast_json("memory", pte)["summary"]["trace_buffer_bytes"]
    said = notes("report", record("kPlain", "", 96 << 10)[1], status=1)["buffer_too_small"]
    afterwards = int(re.search(r"buffer of ([\d,]+) bytes", said)[1].replace(",", ""))
    for size_bytes in (beforehand, afterwards):
        assert len(spans(record("kPlain", "", size_bytes)[1])) == 2001
    assert not spans(record("kPlain", "", int(0.9 * max(beforehand, afterwards)))[1])


@pytest.mark.parametrize("setting", ["ETF_FAVOUR_SPEED=1", f"ETF_CYCLE_COUNTER_ADDRESS={COUNTER}"])
def test_a_caller_with_other_settings_than_its_library_does_not_link(setting, tmp_path):
    inputs = (BOARD / "size_probe.c", library(), "-lgcc", "-e", "probe", "-o", tmp_path / "a")
    errors = run("arm-none-eabi-gcc", *FLAGS, f"-D{setting}", "-nostdlib", *inputs, status=1).stderr
    assert "undefined reference to `etf_recorder_init_built_for_" in errors


@pytest.mark.parametrize(
    ("setting", "links"),
    [
        (f"ETF_CYCLE_COUNTER_ADDRESS={COUNTER}", True),
        (f"ETF_CYCLE_COUNTER=*(volatile uint32_t *){COUNTER}", True),
        ("ETF_CYCLE_COUNTER_ADDRESS=0xe0001004", False),
    ],
)
def test_a_caller_links_only_if_it_reads_its_librarys_counter(setting, links, tmp_path):
    source = tmp_path / "caller.c"
    source.write_text(
        "#include <etfast/etfast.h>\netf_clock probe(void) { return etf_read_cycles; }"
    )
    inputs = (source, library(COUNTER), "-lgcc", "-e", "probe", "-o", tmp_path / "a")
    flags = (*FLAGS, "-O2", f"-D{setting}", "-nostdlib", "-Wl,--gc-sections")
    errors = run("arm-none-eabi-gcc", *flags, *inputs, status=int(not links)).stderr
    assert ("undefined reference to `etf_read_cycles_at_0xe0001004'" in errors) != links


def test_cmake_gives_its_options_to_the_library_and_to_its_callers(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.21)\nproject(firmware C)\n"
        f"add_subdirectory({ROOT} etfast)\n"
        f"add_executable(probe {BOARD}/size_probe.c)\n"
        "target_link_libraries(probe etfast::etfast gcc)\n"
        "target_link_options(probe PRIVATE -nostdlib -eprobe -Wl,--gc-sections)\n"
    )
    options = {
        "CMAKE_SYSTEM_NAME": "Generic",
        "CMAKE_C_COMPILER": "arm-none-eabi-gcc",
        "CMAKE_TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "CMAKE_C_FLAGS": " ".join(["-Os", *TARGET]),
        "ETFAST_CYCLE_COUNTER": COUNTER,
    }
    run(
        "cmake",
        "-S",
        tmp_path,
        "-B",
        tmp_path,
        "-GNinja",
        *(f"-D{k}={v}" for k, v in options.items()),
    )
    run("cmake", "--build", tmp_path)
    assert "built_for_size_with_cycle_counter" in run("arm-none-eabi-nm", tmp_path / "probe").stdout


def test_execute_compiles_for_a_board(tmp_path):
    (tmp_path / "use.cpp").write_text(
        "#include <etfast/executorch_method.hpp>\nauto *use = etfast::execute;\n"
    )
    run(
        "arm-none-eabi-g++",
        *FLAGS,
        *CXX_FLAGS,
        "-c",
        tmp_path / "use.cpp",
        "-o",
        tmp_path / "use.o",
    )
    assert "etf_detail_tag_run" in run("arm-none-eabi-nm", "-u", tmp_path / "use.o").stdout
