"""docs/json.md explains every key that the commands give."""

import re

from tests.support import json_page
from tests.support.models import model
from tests.support.programs import etfast, etfast_json

PAGE = json_page.PAGE.read_text()


def test_the_page_has_todays_column_tables():
    assert json_page.filled(PAGE) == PAGE, "run `make docs`"
    marked = " ".join(json_page.MARKED.findall(PAGE)).split()
    assert sorted(marked) == sorted(json_page.column_tables())


def test_a_column_without_a_meaning_is_a_common_key():
    common = re.findall(r"(?m)^\| `(\w+)`", PAGE.partition("## report")[0])
    tables = json_page.column_tables().values()
    assert {key for table in tables for key, text in table.items() if not text} == set(common)


def keys_in(value):
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            yield from keys_in(inner)


def test_every_key_of_a_real_result_is_on_the_page(tmp_path):
    pte = model("cnn")
    etfast("run", pte, "--tensors", "a.bin", "-o", "a.etdp", cwd=tmp_path)
    tensors = ("tensors", "a.etdp", "--buffer", "a.bin")
    results = [
        etfast_json(*words, cwd=tmp_path)
        for words in (
            ("run", pte),
            ("diff", pte, model("cnn_xnnpack"), "--seconds", 1),
            ("memory", pte),
            ("kernels", pte),
            ("check", "a.etdp"),
            (*tensors, "--first-nan"),
            (*tensors, "--against", "a.etdp", "--other-buffer", "a.bin"),
        )
    ]
    assert {key for key in keys_in(results) if f"`{key}`" not in PAGE} == set()
