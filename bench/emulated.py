"""Instructions a span on AArch64, counted under QEMU. They say nothing of time."""

import shutil
import subprocess

from tests.support.cross import QEMU_AARCH64, build_for_aarch64
from tests.support.programs import run, sdk

from .results import WORK, Results

FEW_SPANS, MANY_SPANS = 4000, 10_000


def instructions(*command: object) -> int:
    """With one instruction a block and no chaining, QEMU logs a line for each that it executes."""
    words = (*QEMU_AARCH64, "-singlestep", "-d", "exec,nochain", "-D", "/dev/stdout", *command)
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, cwd=WORK) as emulator:
        count = int(run("wc", "-l", stdin=emulator.stdout).stdout)
    assert emulator.returncode == 0
    return count


def aarch64(results: Results) -> None:
    if not (shutil.which("qemu-aarch64") and sdk("aarch64").exists()):
        print("AArch64: absent (it needs what `make test-cross` does)")
        return
    program = build_for_aarch64("bench_spans") / "bench_spans"
    rows: list[dict[str, object]] = []
    for name in ("c_registered", "virtual_counter_only", "adapter", "etdumpgen"):
        few, many = (instructions(program, name, spans) for spans in (FEW_SPANS, MANY_SPANS))
        rows.append({"": name, "instructions": (many - few) / (MANY_SPANS - FEW_SPANS)})
    results.add_table("Instructions a span on an emulated AArch64, the loop included", rows)
