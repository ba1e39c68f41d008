"""What was released stays. The lists in tests/released are never derived from the code."""

import inspect
import json
import re

import pytest

import etfast as module
from tests.support.dumps import block, delegate, execute, kernel, load_block, span, tensor
from tests.support.models import model
from tests.support.programs import (
    BUILD,
    DEMO_MODEL,
    ROOT,
    SDK_FLAGS,
    etfast,
    etfast_json,
    run,
)

RELEASED = ROOT / "tests/released"
C_HEADERS = "#include <etfast/etfast.h>\n#include <etfast/reader.h>\n#include <stdio.h>\n"
# These are no API, but inlined spans put their offsets into callers' code.
INLINED = (
    "etf_recorder cursor room_end fast_spans fast_operators operators run_state token fast_token "
    "identity chain instruction base block_serial now.debug_level name_cache",
    "etf_span start name seal chain instruction",
    "etf_name id seal",
)


def entries(name):
    lines = (RELEASED / name).read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


def run_c(folder, declarations, body=""):
    (folder / "pinned.c").write_text(f"{C_HEADERS}{declarations}\nint main(void) {{\n{body}\n}}\n")
    link = (f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-letfast")
    run("cc", "-std=c11", "-Werror", f"-I{ROOT}/include", "pinned.c", *link, cwd=folder)
    return run(folder / "a.out").stdout


def test_c_functions_keep_their_types_and_link(tmp_path):
    pointers = [
        re.sub(r"(\w+)(\(.*)", r"(*pinned_\1)\2 = \1;", line, count=1)
        for line in entries("functions.txt")
    ]
    run_c(tmp_path, "\n".join(pointers))


def test_c_constants_keep_their_values(tmp_path):
    checks = []
    for name, _, value in (line.partition(" ") for line in entries("constants.txt")):
        if value:
            checks.append(f'_Static_assert({name} == {value}, "{name}");')
        else:
            checks.append(f"#ifndef {name}\n#error {name} is gone\n#endif")
    run_c(tmp_path, "\n".join(checks))


def test_c_types_keep_their_layout_unless_the_shared_library_has_a_new_version(tmp_path):
    prints = []
    for name, *fields in map(str.split, [*entries("types.txt"), *INLINED]):
        prints.append(f'printf("{name} %zu", sizeof({name}));')
        for field in fields:
            place = f"offsetof({name}, {field}), sizeof((({name} *)0)->{field})"
            prints.append(f'printf(" {field}@%zu+%zu", {place});')
        prints.append('puts("");')
    layout = run_c(tmp_path, "", "\n".join(prints))
    dynamic = run("readelf", "-d", BUILD / "libetfast.so").stdout
    version = re.search(r"soname: \[libetfast\.so\.([\d.]+)\]", dynamic)[1]
    (tmp_path / "layout.txt").write_text(layout)
    assert set(entries(f"layout-{version}.txt")) <= set(layout.splitlines()), (
        f"raise the minor version in types.h, and add {tmp_path}/layout.txt under that version"
    )


def test_the_adapter_keeps_its_members(tmp_path):
    statements = "\n".join(f"{{ {line}; }}" for line in entries("adapter.txt"))
    (tmp_path / "pinned.cpp").write_text(
        "#include <etfast/executorch_allocator.hpp>\n"
        "void use(etfast::DeferredETDumpGen &tracer, etfast::Options &options,\n"
        "         executorch::runtime::Span<uint8_t> buffer,\n"
        f"         executorch::runtime::MemoryAllocator &allocator) {{\n{statements}\n}}\n"
    )
    flags = ("-std=c++17", "-fsyntax-only", f"-I{ROOT}/include", *SDK_FLAGS)
    run("c++", *flags, tmp_path / "pinned.cpp")


def test_commands_keep_their_flags_and_the_flags_their_values(tmp_path):
    for command, flag, *values in map(str.split, entries("flags.txt")):
        operands = ["missing"] * (2 if command == "diff" else 1)
        spellings = [words for one in values for words in ([flag, one], [f"{flag}={one}"])]
        for words in spellings or [[flag]]:
            result = etfast(command, *words, *operands, status=None, cwd=tmp_path)
            assert not re.search("has no option| takes |needs a value|usage", result.stderr), words


@pytest.mark.parametrize("entry", entries("environment.txt"))
def test_the_stand_in_keeps_its_variables(entry, tmp_path):
    (variable, value), *effects = (word.split("=") for word in entry.split())
    assert f"{variable}\0".encode() in (BUILD / "libetfast_etdump.so").read_bytes()
    command = ("record", BUILD / "plain_program", DEMO_MODEL, 6, "own.etdp")
    messages = etfast(*command, env={variable: value}, cwd=tmp_path).stderr
    for key, expected in effects:
        if key == "file":
            assert etfast_json("report", tmp_path / expected)["summary"]["runs"] == 6
        elif key == "refused":
            assert f"{expected} takes" in messages
        else:
            assert str(etfast_json("report", tmp_path / "own.etdp")["summary"][key]) == expected


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if not isinstance(value, dict):
        return set()
    below = (key_paths(item, f"{path}{key}.") for key, item in value.items())
    return {f"{path}{key}" for key in value}.union(*below)


@pytest.fixture
def samples(write, tmp_path):
    """Files that make every key appear."""
    allocation = {"allocation_event": {"allocator_id": 1, "allocation_size": 8}}
    events = [
        allocation,
        tensor(0, "FLOAT", [1], [1], 0),
        kernel("exp", 10, 20, 0),
        tensor(1, "FLOAT", [1], [1], 4),
        kernel("sub", 20, 30, 1),
        delegate("cycles", 0, 9999, 2, [65]),
        span("DELEGATE_CALL", 30, 40, 2),
    ]
    write(block(*events, execute(5, 50), allocators=[{"name": "arena"}]), name="all")
    odd = [tensor(0, "FLOAT", [2, 2], [1, 2], 0), kernel("a", 1, 2, 0), kernel("a", 3, 4, 0)]
    other_chain = {"profile_event": {"name": "b", "chain_index": 1, "start_time": 9, "end_time": 8}}
    wrapping = block(odd[0], execute(2**32 - 5, 5))
    write(load_block(), block(*odd, other_chain, execute(0, 10)), wrapping, name="odd")
    (tmp_path / "all.bin").write_bytes(bytes.fromhex("0000807f0000c07f"))
    (tmp_path / "zero.bin").write_bytes(bytes(8))
    (tmp_path / "model.pte").write_bytes(DEMO_MODEL.read_bytes())
    etfast("run", "model.pte", "--runs", 2, "-o", "model.etdp", cwd=tmp_path)
    crash = ("record", "--log", "crash.log", BUILD / "plain_program", "model.pte", 1)
    etfast(*crash, env={"CRASH_IN_RUN": 0}, status=None, cwd=tmp_path)
    return tmp_path


def test_outputs_keep_their_keys_and_csv_its_order(samples):
    for command, _, keys in (line.partition(": ") for line in entries("keys.txt")):
        output = etfast(*command.split(), status=None, cwd=samples).stdout
        if command.endswith("csv"):
            assert output.partition("\n")[0].split(",")[: len(keys.split())] == keys.split()
        else:
            documents = output.splitlines() if command.endswith("jsonl") else [output]
            assert set(keys.split()) <= key_paths(list(map(json.loads, documents))), command


def test_python_keeps_its_names_and_parameters():
    for name, _, pinned in (line.partition(" ") for line in entries("python.txt")):
        found = module
        for part in name.split("."):
            found = getattr(found, part)
        assert name.partition(".")[0] in module.__all__
        if pinned:
            positional, _, keywords = map(str.split, pinned.partition("*"))
            parameters = list(inspect.signature(found).parameters)
            assert parameters[: len(positional)] == positional
            assert set(keywords) <= set(parameters)


def test_python_frames_keep_their_columns_and_types(tmp_path):
    etfast("run", model("cnn"), "--runs", 2, "-o", tmp_path / "run.etdp")
    trace = module.read(tmp_path / "run.etdp", etrecord=model("cnn").with_suffix(".etrecord"))
    frame, schema = trace.to_pandas(), trace.to_arrow().schema
    for name, in_pandas, in_arrow in (line.split(maxsplit=2) for line in entries("frame.txt")):
        assert (str(frame[name].dtype), str(schema.field(name).type)) == (in_pandas, in_arrow)
