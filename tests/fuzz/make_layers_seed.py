"""python -m tests.fuzz.make_layers_seed: a dump, an ETRecord's table and an XNNPACK model."""

import sys

from tests.support.models import model
from tests.support.programs import ROOT, etfast

sys.path.insert(0, str(ROOT / "python"))

from etfast._etrecord import read_table

path = model("cnn_xnnpack")
dump = etfast("run", path, "--runs", 2, "--tracer", "etdumpgen", "-o", "-", text=False).stdout
table = read_table(path.with_suffix(".etrecord"))
(ROOT / "tests/fuzz/layers.seed").write_bytes(dump + table + path.read_bytes())
