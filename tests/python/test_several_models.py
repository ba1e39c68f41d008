"""A program that runs two delegated models, with one method name and the same shapes."""

import shutil
import sys
from collections import Counter

import pytest

import etfast as package
from tests.support.models import model, with_layers
from tests.support.programs import DEMO_MODEL, etfast, etfast_json
from tests.support.scripts import RUNTIME

NARROW, WIDE = "narrow_xnnpack", "wide_xnnpack"
PROGRAM = """
how, *paths = sys.argv[1:]
if how == "runtime":
    from executorch.runtime import Runtime
load = {
    "file": lambda path: lib._load_for_executorch(path).forward,
    "own": lambda path: lib._load_for_executorch(path, enable_etdump=True).forward,
    "runtime": lambda path: Runtime.get().load_program(path).load_method("forward").execute,
    "memory": lambda path: lib._load_for_executorch_from_buffer(data[path]).forward,
}[how]
lib._unsafe_reset_threadpool(1)
data = {path: open(path, "rb").read() for path in paths}
first, second = map(load, paths)
def serve():
    for call in (first, second, first) * 4:
        call([torch.ones(1, 32)])
serve()
if os.fork() == 0:
    serve()
    os._exit(0)
os.wait()
os.kill(os.getpid(), signal.SIGKILL)
"""


def record(dump, how, *paths):
    command = (
        sys.executable,
        "-c",
        RUNTIME + PROGRAM,
        how,
        *(paths or (model(NARROW), model(WIDE))),
    )
    etfast("record", "--profile-every", 2, "-o", dump, *command, status=-9)
    return dump


def groups(*arguments):
    labels = etfast_json("report", *arguments)["labels"]
    return [(group["title"], group["model"], group["runs"]) for group in labels]


def modules(rows):
    """How many layers each group's rows name."""
    named = {(row["group"], row["module"]) for row in rows if row["module_type"] == LINEAR}
    return dict(Counter(group for group, _ in named))


LINEAR = "torch.nn.modules.linear.Linear"
BOTH = [
    (f"{name}.pte: forward [1,32]", f"{name}.pte", runs) for name, runs in ((NARROW, 16), (WIDE, 8))
]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return record(tmp_path_factory.mktemp("both") / "rec", "file")


def test_each_model_is_a_group_with_both_kinds_of_run(both, tmp_path):
    assert groups(both) == BOTH
    assert [group["detailed_runs"] for group in etfast_json("report", both)["labels"]] == [8, 4]
    etfast("convert", both, "--only-runs", "0-", "-o", tmp_path / "copy")
    assert groups(tmp_path / "copy") == BOTH
    frame = package.read(both).to_pandas()
    assert frame.groupby("model", observed=True)["run"].nunique().tolist() == [16, 8]


@pytest.mark.parametrize("how", ["own", "runtime"])
def test_other_ways_to_load_a_file(how, tmp_path):
    assert groups(record(tmp_path / "rec", how)) == BOTH


def test_each_file_applies_only_to_its_own_models_runs(both):
    def layers(*flags):
        return modules(etfast_json("report", both, "--by", "module", "--top", 0, *flags)["rows"])

    narrow, wide = with_layers(NARROW), with_layers(WIDE)
    assert layers(*narrow) == {0: 20}
    assert layers(*wide) == {1: 3}
    assert layers(*wide, *narrow) == {0: 20, 1: 3}
    assert layers(*narrow[:2], *wide, *narrow[2:]) == {0: 20, 1: 3}
    assert layers(*narrow[:2], *wide) == {1: 3}
    trace = package.read(both, pte=[wide[1], narrow[1]], etrecord=[narrow[3], wide[3]])
    assert modules(trace.report(by="module")["rows"]) == {0: 20, 1: 3}
    rows = etfast_json("report", both, *narrow, *wide)["rows"]
    flops = {row["model"]: row["flops"] for row in rows if row["kind"] == "delegate"}
    assert flops == {f"{NARROW}.pte": 2 * 20 * 32 * 32, f"{WIDE}.pte": 2 * 1024 * (1024 + 64)}


def test_a_file_of_no_model_that_ran_is_refused(both):
    errors = etfast("report", both, "--pte", DEMO_MODEL, status=2).stderr
    assert f"{DEMO_MODEL.name} belongs to: {NARROW}.pte, {WIDE}.pte" in errors
    spare = ("--etrecord", model("cnn").with_suffix(".etrecord"))
    assert (
        "cnn.etrecord belongs to"
        in etfast("report", both, *with_layers(WIDE), *spare, status=2).stderr
    )


def copy_as_model_pte(name, folder):
    (folder / name).mkdir()
    shutil.copy(model(name).with_suffix(".etrecord"), folder / name / "layers.bin")
    return shutil.copy(model(name), folder / name / "model.pte")


@pytest.mark.parametrize(("how", "name"), [("file", "model.pte"), ("memory", None)])
def test_models_with_one_name_or_none_are_told_by_their_content(how, name, tmp_path):
    paths = [copy_as_model_pte(one, tmp_path) for one in (NARROW, WIDE)]
    dump = record(tmp_path / "rec", how, *paths)
    titles = [f"{name or 'model'} #{number}: forward [1,32]" for number in (1, 2)]
    assert groups(dump) == [(titles[0], name, 16), (titles[1], name, 8)]
    flags = [
        word
        for path in paths[::-1]
        for word in ("--pte", path, "--etrecord", path.with_name("layers.bin"))
    ]
    rows = etfast_json("report", dump, "--by", "module", "--top", 0, *flags)["rows"]
    assert modules(rows) == {0: 20, 1: 3}


def test_diff_pairs_each_model_with_itself_whichever_ran_first(both, tmp_path):
    swapped = record(tmp_path / "rec", "file", model(WIDE), model(NARROW))
    diff = etfast_json(
        "diff", both, swapped, "--by", "module", *with_layers(NARROW), *with_layers(WIDE)
    )
    assert not {row["verdict"] for row in diff["rows"]} & {"added", "removed"}
    assert [(one["model"], one["before_runs"], one["after_runs"]) for one in diff["labels"]] == [
        (f"{NARROW}.pte", 8, 4),
        (f"{WIDE}.pte", 4, 8),
    ]


def test_recordings_of_two_files_are_two_groups_unless_they_are_one_side_of_a_diff(tmp_path):
    dumps = [tmp_path / name for name in "abcd"]
    for dump in dumps:
        etfast("run", shutil.copy(model(NARROW), dump.with_suffix(".pte")), "-o", dump)
    assert [name for _, name, _ in groups(*dumps[:2])] == ["a.pte", "b.pte"]
    (change,) = etfast_json("diff", "--before", *dumps[:2], "--after", *dumps[2:])["labels"]
    assert (change["before_runs"], change["after_runs"]) == (50, 50)


def test_runs_that_name_no_model_go_by_their_instructions_where_that_is_clear(tmp_path):
    for name in (NARROW, "cnn"):
        etfast("run", model(name), "--tracer", "etdumpgen", "--runs", 2, "-o", tmp_path / name)
    dumps, flags = (
        (tmp_path / NARROW, tmp_path / "cnn"),
        (*with_layers("cnn"), *with_layers(NARROW)),
    )
    rows = etfast_json("report", *dumps, "--by", "module", "--top", 0, *flags)["rows"]
    assert modules(rows) == {0: 20, 1: 1}
    errors = etfast("report", *dumps, *flags, "--pte", model(WIDE), status=2).stderr
    assert "does not name its models" in errors


def test_kernels_counts_only_the_runs_of_its_model(tmp_path):
    for name in ("cnn", "mlp"):
        etfast("run", model(name), "--runs", 2, "-o", tmp_path / name)
    alone = etfast_json("kernels", model("cnn"), tmp_path / "cnn")
    assert etfast_json("kernels", model("cnn"), tmp_path / "mlp", tmp_path / "cnn") == alone


@pytest.mark.parametrize("command", ["report", "events", "check"])
def test_another_model_with_the_same_instructions_is_refused(command, tmp_path):
    etfast("run", model(NARROW), "-o", tmp_path / "run")
    etfast(command, tmp_path / "run", "--pte", model(NARROW))
    refused = etfast(command, tmp_path / "run", "--pte", model(WIDE), status=2)
    assert f"{WIDE}.pte is not the file that was run" in refused.stderr


def test_a_file_with_a_recorded_models_name_and_other_content_is_refused(tmp_path):
    dump, namesake = record(tmp_path / "rec", "file"), tmp_path / f"{NARROW}.pte"
    namesake.write_bytes(model("cnn_xnnpack").read_bytes())
    etfast("report", dump, "--pte", model(WIDE), "--pte", model("cnn_xnnpack"))
    refused = etfast("report", dump, "--pte", model(WIDE), "--pte", namesake, status=2)
    assert f"{NARROW}.pte is not the file that was run" in refused.stderr
