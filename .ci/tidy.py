"""Runs clang-tidy on every C and C++ file, with the flags that it is built with."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support.programs import SCHEMA, SDK, SDK_FLAGS, SITE_PACKAGES  # noqa: E402

BOARD = [
    "--target=thumbv7em-none-eabi",
    "-ffreestanding",
    "-std=c11",
    "-Iexamples/cortex-m",
    "-Isrc",
]


WINDOWS = [
    "--target=x86_64-w64-mingw32",
    "--sysroot=/usr",
    "-Isrc",
    "-includeos/windows_libc.h",
]


def flags_outside_the_build(name: str) -> list[str]:
    if "windows" in name:
        return WINDOWS
    if name.startswith(("examples/cortex-m/", "tests/cross/")) and name.endswith(".c"):
        return BOARD
    if name.startswith("tests/cross/firmware/"):
        scene = ["-DSCENE=kMethods", "-DBUFFER_BYTES=1024"]
        return ["-std=c++17", "-Iexamples/cortex-m", *scene, *SDK_FLAGS]
    if name.startswith("examples/tvm/"):
        return [f"-isystem{SITE_PACKAGES}/tvm_ffi/include"]
    if name.endswith("aten_mode.cpp"):
        return [
            "-std=c++20",
            "-DUSE_ATEN_LIB",
            f"-isystem{SITE_PACKAGES}/torch/include",
            f"-isystem{SITE_PACKAGES}/torch/include/torch/csrc/api/include",
            f"-isystem{SDK}/include",
        ]
    if name.endswith("verify.cpp"):
        subprocess.run(
            [
                "/usr/bin/flatc",
                "--cpp",
                "--gen-all",
                "--scoped-enums",
                "-o",
                "build/generated",
                SCHEMA,
            ],
            cwd=ROOT,
            check=True,
        )
        return ["-std=c++17", "-isystembuild/generated"]
    return (
        ["-std=c++17", *SDK_FLAGS]
        if name.endswith(".cpp")
        else ["-Isrc", "-Iexecutorch", "-DEXERCISE=exercise_trace"]
    )


def tidy(arguments: list[str]) -> bool:
    result = subprocess.run(
        [ROOT / ".venv/bin/clang-tidy", "--quiet", *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    print(result.stdout + result.stderr if result.returncode else "", end="", flush=True)
    return result.returncode == 0


def main() -> int:
    # A file that is built several times is checked once.
    entries = {
        entry["file"]: entry
        for entry in reversed(json.loads((ROOT / "build/compile_commands.json").read_text()))
    }
    (ROOT / "build/tidy").mkdir(exist_ok=True)
    (ROOT / "build/tidy/compile_commands.json").write_text(json.dumps(list(entries.values())))
    names = (
        sys.argv[1:]
        or subprocess.check_output(
            ["git", "ls-files", "-co", "--exclude-standard", "*.c", "*.cpp"], cwd=ROOT, text=True
        ).split()
    )
    if not Path("/usr/bin/flatc").exists() and "tests/verifier/verify.cpp" in names:
        names.remove("tests/verifier/verify.cpp")
        print("clang-tidy: verify.cpp is left out; it needs Debian's flatbuffers-compiler")
    if not Path("/usr/x86_64-w64-mingw32").exists():
        names = [name for name in names if "windows" not in name]
        print("clang-tidy: the files for Windows are left out; they need Debian's MinGW")
    # It needs Apple's headers.
    names = [name for name in names if name != "src/os/apple.c"]
    jobs = [
        [name, "-p", "build/tidy"]
        if str(ROOT / name) in entries
        else [name, "--", "-Iinclude", *flags_outside_the_build(name)]
        for name in names
    ]
    jobs += [
        [name, "--", "-Iinclude", *BOARD]
        for name in names
        if name.startswith(("src/format/", "src/record/", "src/write/"))
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(tidy, jobs))) else 1


if __name__ == "__main__":
    sys.exit(main())
