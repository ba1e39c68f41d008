"""Microcontrollers: freestanding builds, and firmware under QEMU."""

import re

import pytest

from tests.support.inspector import inspect
from tests.support.programs import BUILD, ROOT, etfast, etfast_json, require_program, run

TARGETS = {
    "cortex-m0plus": ("arm-none-eabi-", "-mcpu=cortex-m0plus -mthumb"),
    "cortex-m4": ("arm-none-eabi-", "-mcpu=cortex-m4 -mthumb -mno-unaligned-access"),
    "cortex-m55": ("arm-none-eabi-", "-mcpu=cortex-m55 -mthumb -mno-unaligned-access"),
    "rv32imc": ("riscv64-unknown-elf-", "-march=rv32imac -mabi=ilp32"),
}

# Each emulated board: built for size, and for speed with its counter read in line.
BUILDS = [
    ("cortex-m4", ""),
    ("cortex-m4", "0x40028018"),
    ("cortex-m55", ""),
    ("cortex-m55", "0x59302018"),
]


def make(*arguments, target="cortex-m4"):
    tools, flags = TARGETS[target]
    require_program(f"{tools}gcc", f"gcc-{tools[:-1]}")
    if "run" in arguments:
        require_program("qemu-system-arm", "qemu-system-arm")
    folder = ROOT / "examples/cortex-m"
    return run(
        "make",
        "-s",
        "--no-print-directory",
        "-C",
        folder,
        f"CPU={target}",
        f"TOOLS={tools}",
        f"ARCH_FLAGS={flags}",
        *arguments,
    ).stdout


def figures(text):
    return {name: int(value) for name, value in re.findall(r"(?m)^([\w+]+) (\d+)$", text)}


@pytest.mark.parametrize("target", TARGETS)
def test_the_library_needs_no_c_library_floating_point_or_global(target, tmp_path):
    make("library", target=target)
    tools, flags = TARGETS[target]
    archive = BUILD / target / "libetfast.a"
    run(
        f"{tools}gcc",
        *flags.split(),
        "-nostdlib",
        "-r",
        "-Wl,--whole-archive",
        archive,
        "-o",
        tmp_path / "all.o",
    )
    needed = run(f"{tools}nm", "-uj", tmp_path / "all.o").stdout.split()
    integer_helper = (
        r"__aeabi_(lmul|llsl|llsr|uidiv|uidivmod)|__gnu_thumb1_case_\w+|__(ashl|lshr|mul)di3"
    )
    assert [name for name in needed if not re.fullmatch(integer_helper, name)] == []
    _, data, bss = run(f"{tools}size", tmp_path / "all.o").stdout.splitlines()[1].split()[:3]
    assert (data, bss) == ("0", "0")


def test_code_size_stays_within_its_limits_and_unused_features_are_dropped():
    sizes = figures(make("size"))
    assert 1000 < sizes["recorder"] <= 2048
    assert sizes["recorder"] < sizes["recorder+writer"] <= 4355
    linked = run(
        "arm-none-eabi-nm", "--defined-only", BUILD / "cortex-m4/recorder+writer.elf"
    ).stdout
    assert not re.search("value|evict|framer|filter|open_span", linked)


@pytest.mark.parametrize(("target", "counter"), [*BUILDS, ("cortex-m0plus", "")])
def test_the_examples_console_gives_its_operators_across_a_wrap(target, counter, tmp_path):
    console = make("run", f"COUNTER={counter}", target=target)
    report = etfast_json("report", "-", input=console)
    assert {row["name"]: row["calls"] for row in report["rows"]} == dict.fromkeys(
        ["conv1d", "relu", "max_pool", "fully_connected"], 4
    )
    assert report["tick_hz"] == (20_000_000 if target == "cortex-m55" else 25_000_000)
    assert report["summary"]["latency_max_us"] < 1.2 * report["summary"]["latency_min_us"]
    etfast("convert", "-", "-o", tmp_path / "board.etdp", input=console)
    events = inspect(tmp_path / "board.etdp").event_blocks[0].events
    assert [event.name for event in events] == [
        "conv1d",
        "relu",
        "max_pool",
        "fully_connected",
        "Method::execute",
    ]
    assert min(events[-1].start_time) < 2**32 < max(events[-1].start_time)


def test_a_damaged_capture_is_told_from_a_noisy_one():
    lines = make("run").splitlines()
    expected = etfast_json("report", "-", input="\n".join(lines))
    noisy = [part for line in lines for part in (f"[0.25] \x1b[1m{line}\x1b[0m", "tick")]
    assert etfast_json("report", "-", input="\r\n".join(noisy)) == expected
    flipped = lines[9][:20] + ("B" if lines[9][20] == "A" else "A") + lines[9][21:]
    damages = {
        "line 10: the checksum": [*lines[:9], flipped, *lines[10:]],
        "one before it is missing": lines[:9] + lines[10:],
        "line 10: the line is incomplete": [*lines[:9], lines[9][:30], *lines[10:]],
        "first lines are missing": lines[5:],
        "cut short": lines[:-1],
    }
    for cause, capture in damages.items():
        assert cause in etfast("report", "-", input="\n".join(capture), status=2).stderr


def run_probe(target, counter):
    main = f"MAIN={ROOT}/tests/cross/firmware/probe.c"
    return make("run", main, f"COUNTER={counter}", target=target)


@pytest.fixture(scope="module", params=BUILDS, ids=" ".join)
def probe(request):
    return run_probe(*request.param)


@pytest.mark.parametrize(("target", "counter"), [build for build in BUILDS if build[1]])
def test_a_span_on_the_inlined_counter_takes_at_most_60_instructions(target, counter):
    counts = figures(run_probe(target, counter))
    assert counts["a_hundred_instructions"] == 100
    assert 20 < counts["registered"] <= 60


def test_memory_that_is_read_within_a_run_holds_its_spans_so_far(probe):
    events = etfast("events", "-", input=probe.split("----\n")[3]).stdout
    assert len(re.findall(r"\bop\b", events)) == 5


def test_a_boards_raw_log_converts_to_the_bytes_of_its_own_writer(probe, tmp_path):
    for name, console in zip(("dump", "log"), probe.split("----\n"), strict=False):
        etfast("convert", "-", "-o", tmp_path / name, input=console)
    assert (tmp_path / "dump").read_bytes() == (tmp_path / "log").read_bytes()
    check = etfast_json("check", tmp_path / "log", status=1)
    assert check["runs"] + check["losses"]["evicted_runs"] == 20
    assert check["events"] == 7 * check["runs"] > 7


def test_stack_depth_and_capacity(probe):
    measured = figures(probe)
    print(measured)
    assert 100 < measured["recording_stack"] <= 512
    assert 100 < measured["writing_stack"] <= 512
    assert etfast_json("report", "-", input=probe.split("----\n")[2])["rows"][0]["calls"] == 10_000
