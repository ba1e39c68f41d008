"""Modules and source lines from an ETRecord, in every command."""

import json
import shutil
import zipfile

import pytest
import torch

import etfast as package
from tests.models import export
from tests.support.dumps import timed_runs
from tests.support.models import model, with_layers
from tests.support.programs import ROOT, etfast, etfast_json, notes


@pytest.fixture(scope="module")
def dump_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")

    def made(name):
        if not (folder / name).exists():
            etfast("run", model(name), "--runs", 20, "-o", folder / name)
        return folder / name

    return made


def record_of(name):
    return model(name).with_suffix(".etrecord")


def code_at(source):
    path, _, line = source.rpartition(":")
    return (ROOT / path).read_text().splitlines()[int(line) - 1]


@pytest.mark.parametrize("name", ["transformer", "transformer_xnnpack", "mobilenet_int8_xnnpack"])
@pytest.mark.parametrize("by", ["module", "source", "type"])
def test_no_time_is_lost_or_counted_twice(by, name, dump_of):
    report = etfast_json("report", dump_of(name), *with_layers(name), "--by", by)
    rows = report["rows"]
    top = sum(row["total_us"] for row in rows if row["parent"] is None)
    runs = [
        run
        for run in etfast_json("report", dump_of(name), "--by", "run")["rows"]
        if run["detailed"]
    ]
    assert top == pytest.approx(
        sum(run["kernels_us"] + run["delegates_us"] for run in runs), abs=0.01
    )
    for row in rows:
        within = sum(one["total_us"] for one in rows if one["parent"] == row["name"])
        assert row["total_us"] == pytest.approx(row["self_us"] + within, abs=0.01)


def test_the_tree_its_depth_its_top_and_folding(dump_of):
    def names(*flags):
        arguments = (dump_of("resnet_xnnpack"), *with_layers("resnet_xnnpack"), "--by", "module")
        rows = etfast_json("report", *arguments, *flags)["rows"]
        for before, row in zip([None, *rows], rows, strict=False):
            assert row["parent"] is None or f"{before['name']}.".startswith(f"{row['parent']}.")
        return {row["name"]: row["module_type"] for row in rows if row["module"]}

    assert names()["layer2.0.downsample.0"] == "torch.nn.modules.conv.Conv2d"
    assert set(names("--depth", 1)) == {"conv1", "fc", *(f"layer{n}" for n in range(1, 5))}
    assert 4 < len(names("--top", 7)) <= 7
    folded = names("--fold")
    assert folded["layer2.*"].endswith("ResidualBlock")
    assert {"layer2.*.conv1", "layer2.*.downsample.0"} <= set(folded)
    assert "layer2.0" not in folded


def test_the_source_is_the_users_line_also_after_quantizing(dump_of):
    for name in ("resnet_xnnpack", "resnet_int8_xnnpack"):
        rows = etfast_json("report", dump_of(name), *with_layers(name), "--by", "instruction")[
            "rows"
        ]
        (row,) = (row for row in rows if row["module"] == "conv1" and "Convolution" in row["name"])
        assert "max_pool2d(torch.relu(self.bn1(self.conv1(x)))" in code_at(row["source"])
        assert all(
            row["source"] is None
            for row in rows
            if row["kind"] == "delegate" and row["instruction"] == 0
        )


def test_events_the_timeline_and_python_agree(dump_of):
    name = "transformer_xnnpack"
    arguments = (dump_of(name), *with_layers(name))
    events = list(
        map(json.loads, etfast("events", *arguments, "--format", "jsonl").stdout.splitlines())
    )
    trace = package.read(dump_of(name), pte=model(name), etrecord=record_of(name))
    for key in ("module", "module_type", "source"):
        column = trace.to_arrow()[key].to_pylist()
        assert column == [event[key] for event in events]
    assert trace.report(by="module", depth=3, fold=True) == (
        etfast_json("report", *arguments, "--by", "module", "--depth", 3, "--fold")
    )
    slices = json.loads(etfast("trace", *arguments, "--only-runs", 0).stdout)["traceEvents"]
    (track,) = (one["tid"] for one in slices if one["args"].get("name", "").endswith("modules"))
    spans = [one for one in slices if one["tid"] == track and one["ph"] == "X"]
    products = [one for one in slices if one["name"].startswith("Fully")]
    assert {one["args"]["module"] for one in products} >= {"head", "blocks.0.qkv", "blocks.0.mlp.2"}
    for product in products:
        path = product["args"]["module"].split(".")
        around = {
            span["name"]
            for span in spans
            if span["ts"] <= product["ts"]
            and product["ts"] + product["dur"] <= span["ts"] + span["dur"] + 1e-6
        }
        assert around >= {".".join(path[: i + 1]) for i in range(len(path))}
    assert "XnnpackBackend" in {one["name"] for one in slices}


def test_run_prints_the_tree_and_refuses_a_bad_record_before_it_runs(tmp_path):
    assert (
        "  blocks.0.mlp"
        in etfast("run", model("transformer"), "--etrecord", record_of("transformer")).stdout
    )
    flags = ("--etrecord", model("cnn"), "-o", tmp_path / "run")
    assert "not an ETRecord" in etfast("run", model("cnn"), *flags, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_first_nan_has_a_layer_and_kernels_their_modules(tmp_path):
    name = "mlp_poisoned"
    etfast("run", model(name), "--tensors", tmp_path / "t.bin", "-o", tmp_path / "run")
    command = (
        "tensors",
        tmp_path / "run",
        "--buffer",
        tmp_path / "t.bin",
        "--etrecord",
        record_of(name),
    )
    first = etfast_json(*command, "--first-nan", status=1)
    assert (first["module"], "torch.sqrt" in code_at(first["source"])) == ("", True)
    assert first["source"] in etfast(*command, "--first-nan", status=1).stdout
    assert [row["module"] for row in etfast_json(*command)["rows"] if "addmm" in row["name"]] == [
        "first",
        "second",
    ]
    name = "transformer_xnnpack"
    rows = etfast_json("kernels", model(name), "--etrecord", record_of(name))["rows"]
    (norms,) = (row for row in rows if "layer_norm" in row["name"])
    assert (norms["modules"], norms["module"]) == ("blocks.0.norm1, blocks.0.norm2", None)
    assert norms["module_type"].endswith("LayerNorm")


@pytest.mark.parametrize("name", ["buffers", "mapped", "branching"])
@pytest.mark.parametrize("with_model", [False, True])
def test_a_models_own_record_is_accepted(with_model, name, dump_of):
    flags = with_layers(name)[0 if with_model else 2 :]
    text = etfast("report", dump_of(name), *flags, "--by", "module").stdout
    assert {"buffers": "project", "mapped": "torch.map", "branching": "own code"}[name] in text
    etfast("kernels", model(name), "--etrecord", record_of(name))


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("pooled", "cnn"),
        ("cnn", "pooled"),
        ("cnn", "cnn_xnnpack"),
        ("cnn_xnnpack", "cnn"),
        ("transformer", "mlp"),
        ("cnn_xnnpack", "mobilenet_xnnpack"),
        ("mobilenet_xnnpack", "mobilenet_int8_xnnpack"),
        ("cnn", "random_networks"),
    ],
)
def test_another_exports_record_is_refused(name, other, dump_of):
    flags = ("--pte", model(name), "--etrecord", record_of(other))
    assert "ETRecord does not match" in etfast("report", dump_of(name), *flags, status=2).stderr
    with pytest.raises(package.EtfastError, match="does not match"):
        package.read(dump_of(name), pte=model(name), etrecord=record_of(other)).to_pandas()


def test_diff_pairs_layers_across_dtypes_and_backends(dump_of):
    for names, layer in (
        (("resnet_xnnpack", "resnet_int8_xnnpack"), "layer4.1.conv2"),
        (("cnn", "cnn_xnnpack"), "conv2"),
    ):
        flags = [flag for name in names for flag in with_layers(name)]
        rows = etfast_json("diff", *map(dump_of, names), *flags, "--by", "module")["rows"]
        convolutions = {
            row["module"]: row for row in rows if "Conv2d" in (row["module_type"] or "")
        }
        assert layer in convolutions
        assert all(None not in (row["before_us"], row["after_us"]) for row in convolutions.values())
    thrice = ("--pte", model("cnn")) * 3
    assert (
        "once for each" in etfast("diff", dump_of("cnn"), dump_of("cnn"), *thrice, status=2).stderr
    )


def test_what_is_missing_is_named(dump_of, tmp_path):
    dump, record = dump_of("cnn_xnnpack"), record_of("cnn_xnnpack")
    assert "with --etrecord" in etfast("report", dump, "--by", "module", status=2).stderr
    assert "go with --by module" in etfast("report", dump, "--fold", status=2).stderr
    assert "needs_pte" in notes("report", dump, "--etrecord", record)
    assert (
        "cannot open it" in etfast("report", dump, "--etrecord", tmp_path / "no", status=2).stderr
    )
    assert (
        "needs python3"
        in etfast("report", dump, "--etrecord", record, env={"PATH": ""}, status=2).stderr
    )
    (tmp_path / "cut").write_bytes(record.read_bytes()[:-99])
    assert (
        "not a whole ETRecord"
        in etfast("report", dump, "--etrecord", tmp_path / "cut", status=2).stderr
    )


def test_names_stay_text_and_the_folder_runs_no_code(dump_of, tmp_path):
    odd = "$(touch hit) 'модель'.etrecord"
    with (
        zipfile.ZipFile(record_of("cnn")) as old,
        zipfile.ZipFile(tmp_path / odd, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b",conv1,", b",=\\u001b[31m\\n\\u0000<b>,"))
    (tmp_path / "json.py").write_text("open('hit', 'w')")
    shutil.copy(dump_of("cnn"), tmp_path / "run")
    command = ("report", "run", "--etrecord", odd, "--by", "module")
    assert "=\x1b[31m\n<b>" in [
        row["module"] for row in etfast_json(*command, cwd=tmp_path)["rows"]
    ]
    assert "\x1b" not in etfast(*command, cwd=tmp_path).stdout
    assert "\n=" not in etfast(*command, "--format", "csv", cwd=tmp_path).stdout
    assert not (tmp_path / "hit").exists()


@pytest.mark.parametrize("columns", ["", "60", "125", "200"])
def test_a_table_never_cuts_what_tells_rows_apart(columns, dump_of):
    arguments = (dump_of("resnet_xnnpack"), "--pte", model("resnet_xnnpack"), "--by", "instruction")
    text = etfast("report", *arguments, "--top", 0, env={"COLUMNS": columns}).stdout
    lines = [line for line in text.splitlines() if "GEMM #" in line and "Convolutio" in line]
    assert len({line.split("#")[1].split()[0] for line in lines}) == 20
    assert ("…" in text) == (columns == "125")
    assert "…" not in text or max(map(len, lines)) <= 125


def test_a_modules_calls_are_its_own_and_its_percentiles_are_of_its_whole_time(tmp_path, write):
    class Twice(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.once = torch.nn.Sequential(torch.nn.Tanh(), torch.nn.Sigmoid())
            self.twice = torch.nn.ReLU()

        def forward(self, x):
            return self.twice(self.once(self.twice(x)))

    path = tmp_path / "twice.pte"
    export.save(Twice(), torch.ones(4), path, xnnpack=False, etrecord=True)
    run = [("relu.out", 1000), ("tanh.out", 20_000), ("sigmoid.out", 30_000), ("relu.out", 3000)]
    flags = (write(*timed_runs([run] * 5)), "--etrecord", path.with_suffix(".etrecord"))

    def figures(by):
        rows = etfast_json("report", *flags, "--by", by)["rows"]
        return {row["name"]: (row["calls_per_run"], row["calls"], row["p50_us"]) for row in rows}

    assert figures("module") == {
        "once": (1, 5, 50),
        "once.0": (1, 5, 20),
        "once.1": (1, 5, 30),
        "twice": (2, 10, 2),
    }
    assert figures("type")["torch.nn.modules.activation.ReLU"] == (2, 10, 2)
