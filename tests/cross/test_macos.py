"""macOS on arm64: all of it is compiled and linked against that wheel, and none of it is run."""

import struct
import sys

import pytest

from tests.support.cross import cross_build
from tests.support.programs import BUILD, run, sdk


def zig_tool(name, *arguments):
    path = BUILD / "zig" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -m ziglang {name} {" ".join(arguments)} "$@"\n'
    )
    path.chmod(0o755)
    return path


def load_commands(path, kind):
    """The texts of a Mach-O file's commands of one kind."""
    data = path.read_bytes()
    magic, cpu, _, _, count = struct.unpack_from("<5I", data)
    assert (magic, cpu) == (0xFEEDFACF, 0x0100000C)
    at, texts = 32, []
    for _ in range(count):
        found, size, text_at = struct.unpack_from("<3I", data, at)
        if found == kind:
            texts.append(data[at + text_at : at + size].rstrip(b"\0").decode())
        at += size
    return texts


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The files that `pip install` lays down."""
    folder = cross_build(
        "macos",
        ["all"],
        CMAKE_SYSTEM_NAME="Darwin",
        CMAKE_BUILD_TYPE="Unoptimized",
        CMAKE_C_COMPILER=zig_tool("cc", "-target aarch64-macos.14.0"),
        CMAKE_CXX_COMPILER=zig_tool("c++", "-target aarch64-macos.14.0"),
        CMAKE_AR=zig_tool("ar"),
        CMAKE_RANLIB=zig_tool("ranlib"),
        CMAKE_INSTALL_NAME_TOOL="/bin/false",
        CMAKE_BUILD_WITH_INSTALL_RPATH="ON",
        CMAKE_BUILD_WITH_INSTALL_NAME_DIR="ON",
        ETFAST_DEVELOPER="OFF",
        ETFAST_EXECUTORCH_DIR=sdk("macos"),
        SKBUILD="2",
    )
    prefix = tmp_path_factory.mktemp("package")
    run("cmake", "--install", folder, "--prefix", prefix)
    return prefix


def test_the_libraries_and_the_command_need_only_the_system(package):
    for name in ("bin/etfast", "lib/libetfast.dylib", "lib/libetfast_python.so"):
        assert load_commands(package / name, 0xC) == ["/usr/lib/libSystem.B.dylib"]


def test_the_runner_loads_every_library_of_the_package_next_door(package):
    needed = load_commands(package / "bin/etfast-run", 0xC)
    for part in ("", "_etdump", "_backend_xnnpack", "_kernels_optimized", "_kernels_quantized"):
        assert f"@rpath/libexecutorch{part}.dylib" in needed
    rpaths = load_commands(package / "bin/etfast-run", 0x8000001C)
    assert "@loader_path/../../executorch/lib" in rpaths


def test_spans_read_the_raw_counter(package):
    code = (package / "bin/etfast-run").read_bytes()
    words = struct.unpack_from(f"<{len(code) // 4}I", code)
    assert any(word & ~0x1F == 0xD53BE040 for word in words)  # mrs xN, cntvct_el0
