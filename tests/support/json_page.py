"""Fills the tables of docs/json.md from the column tables. `make docs` runs it."""

import re

from .programs import BUILD, ROOT, run

PAGE = ROOT / "docs/json.md"
MARKED = re.compile(r"(?s)<!-- columns: ([\w ]+) -->\n.*?<!-- end -->")


def column_tables():
    tables = {}
    for line in run(BUILD / "column_tables").stdout.splitlines():
        table, key, meaning = line.split("\t")
        tables.setdefault(table, {})[key] = meaning
    return tables


def filled(page):
    tables = column_tables()

    def fill(match):
        columns = {key: text for name in match[1].split() for key, text in tables[name].items()}
        rows = "".join(f"| `{key}` | {text} |\n" for key, text in columns.items() if text)
        common = ", ".join(f"`{key}`" for key, text in columns.items() if not text)
        ending = f"\nCommon keys: {common}.\n" if common else ""
        table = f"| Key | Meaning |\n|---|---|\n{rows}"
        return f"<!-- columns: {match[1]} -->\n\n{table}{ending}\n<!-- end -->"

    return MARKED.sub(fill, page)


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text()))
