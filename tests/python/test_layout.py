"""Spans are inlined, so the layout of the public structs is part of the binary interface."""

import re

from tests.support.programs import BUILD, ROOT, run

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


def run_c(folder, body):
    (folder / "pinned.c").write_text(f"{C_HEADERS}int main(void) {{\n{body}\n}}\n")
    link = (f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-letfast")
    run("cc", "-std=c11", "-Werror", f"-I{ROOT}/include", "pinned.c", *link, cwd=folder)
    return run(folder / "a.out").stdout


def test_c_types_keep_their_layout_unless_the_shared_library_has_a_new_version(tmp_path):
    prints = []
    for name, *fields in map(str.split, [*entries("types.txt"), *INLINED]):
        prints.append(f'printf("{name} %zu", sizeof({name}));')
        for field in fields:
            place = f"offsetof({name}, {field}), sizeof((({name} *)0)->{field})"
            prints.append(f'printf(" {field}@%zu+%zu", {place});')
        prints.append('puts("");')
    layout = run_c(tmp_path, "\n".join(prints))
    dynamic = run("readelf", "-d", BUILD / "libetfast.so").stdout
    version = re.search(r"soname: \[libetfast\.so\.([\d.]+)\]", dynamic)[1]
    (tmp_path / "layout.txt").write_text(layout)
    assert set(entries(f"layout-{version}.txt")) <= set(layout.splitlines()), (
        f"raise the minor version in types.h, and add {tmp_path}/layout.txt under that version"
    )
