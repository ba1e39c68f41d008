"""Recordings that say which run each is, made on the real runtime."""

import statistics
import sys

import pytest

import etfast as package
from tests.support.inspector import inspect, rows_without_times
from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, RELEASES, etfast, etfast_json, notes, run
from tests.support.scripts import LLM_RUNTIME, RUNTIME

PROGRAM = f"""{RUNTIME}
module = lib._load_for_executorch(sys.argv[1], enable_etdump=True)
def call(method, *shape):
    module.run_method(method, [torch.ones(shape)])
"""
IN_TURN = """
for _ in range(48):
    call("encode", 64, 64), call("embed", 4), call("decode", 1, 16)
"""
PROMPTS = """
for length in range(2, 102):
    call("decode", length, 16)
    for _ in range(7):
        call("decode", 1, 16)
"""


def record(folder, calls, *options, status=0):
    command = (sys.executable, "-c", PROGRAM + calls, model("several_methods"))
    etfast("record", *options, "--", *command, cwd=folder, status=status)
    return folder / "rec"


def groups_of(*arguments):
    return [
        (group["method"], group["input_shapes"], group["runs"], group["detailed_runs"])
        for group in etfast_json("report", *arguments)["labels"]
    ]


def three_groups(detailed):
    shapes = {"encode": [[64, 64]], "embed": [[4]], "decode": [[1, 16]]}
    return [(method, inputs, 48, detailed) for method, inputs in shapes.items()]


@pytest.fixture(scope="module")
def in_turn(tmp_path_factory):
    options = ("-o", "rec", "--profile-every", 3, "--note", "a=1", "--note", "b=x=<y>")
    return record(tmp_path_factory.mktemp("in_turn"), IN_TURN, *options)


@pytest.mark.parametrize(
    ("every", "output"),
    [(2, ["-o", "rec"]), (3, ["--log", "rec"]), (8, ["--drain", "rec", "--memory-limit", "4K"])],
)
def test_every_method_gets_both_kinds_of_run_through_a_kill(every, output, tmp_path):
    killed = IN_TURN + "os.kill(os.getpid(), signal.SIGKILL)"
    path = record(tmp_path, killed, *output, "--profile-every", every, status=-9)
    assert groups_of(path) == three_groups(48 // every)


def test_a_forked_child_says_which_runs_are_its_own(tmp_path):
    forked = "call('embed', 4)\nos.wait() if os.fork() else call('decode', 3, 16)"
    found = groups_of(record(tmp_path, forked, "-o", "rec"))
    assert found == [("embed", [[4]], 1, 1), ("decode", [[3, 16]], 1, 1)]


def test_prompts_of_every_length_are_one_group_beside_decoding(tmp_path):
    path = record(tmp_path, PROMPTS, "-o", "rec", "--profile-every", 8)
    assert groups_of(path) == [
        ("decode", None, 100, pytest.approx(3 + 97 / 8, abs=1)),
        ("decode", [[1, 16]], 700, pytest.approx(700 / 8, abs=1)),
    ]
    assert "decode on 100 rare shapes" in etfast("report", path).stdout


@pytest.mark.parametrize("every", [2, 3, 8])
def test_an_llms_prefill_and_decode_come_apart(every, tmp_path):
    calls = """
for length in range(5, 25):
    module.forward([torch.ones(1, length, dtype=torch.long), torch.tensor([0])])
    for position in range(length, length + 9):
        module.forward([torch.ones(1, 1, dtype=torch.long), torch.tensor([position])])
"""
    command = (sys.executable, "-c", LLM_RUNTIME + PROGRAM + calls, model("llm"))
    etfast("record", "-o", tmp_path / "rec", "--profile-every", every, "--", *command)
    prefill, decode = groups_of(tmp_path / "rec")
    assert prefill == ("forward", None, 20, pytest.approx(3 + 17 / every, abs=1))
    assert decode == ("forward", [[1, 1], [1]], 180, pytest.approx(180 / every, abs=1))


def test_two_models_with_one_method_name_and_shape_stay_apart(tmp_path):
    calls = f"""
other = lib._load_for_executorch({str(model("cnn_xnnpack"))!r}, enable_etdump=True)
for one in (module, other, module) * 5:
    one.forward([torch.ones(1, 3, 16, 16)])
"""
    etfast("record", "-o", tmp_path / "rec", sys.executable, "-c", PROGRAM + calls, model("cnn"))
    assert sorted(group[2] for group in groups_of(tmp_path / "rec")) == [5, 10]


def test_a_method_is_selected_in_every_command_and_survives_convert(in_turn, tmp_path):
    assert groups_of(in_turn, "--method", "embed") == [three_groups(16)[1]]
    assert groups_of(in_turn, "--pte", model("several_methods")) == three_groups(16)
    etfast("convert", in_turn, "--only-runs", "0-143", "-o", tmp_path / "copy")
    assert groups_of(tmp_path / "copy") == three_groups(16)
    diff = etfast_json("diff", in_turn, tmp_path / "copy", "--method", "decode")
    assert [change["method"] for change in diff["labels"]] == ["decode"]
    events = etfast("events", in_turn, "--method", "embed").stdout
    assert ("embed" in events, "decode" in events) == (True, False)
    assert "no selected run is of method 'x'" in (
        etfast("report", in_turn, "--method", "x", status=2).stderr
    )
    frame = package.read(in_turn).to_pandas()
    assert frame.groupby("method", observed=True)["run"].nunique().tolist() == [48] * 3


def test_blocks_keep_their_names_for_the_inspector(in_turn):
    assert {block.name for block in inspect(in_turn).event_blocks} == {"Default", "Execute"}


def test_a_dump_that_does_not_say_is_named_from_the_model_where_that_is_clear(tmp_path):
    save = IN_TURN + "module.write_etdump_result_to_file('stock')"
    run(sys.executable, "-c", PROGRAM + save, model("several_methods"), cwd=tmp_path)
    stock, pte = tmp_path / "stock", ("--pte", model("several_methods"))
    groups = etfast_json("report", stock, *pte)["labels"]
    assert [(group["method"], group["runs"]) for group in groups] == [(None, 96), ("decode", 48)]
    assert sorted(groups[0]["method_candidates"].split(", ")) == ["embed", "encode"]
    inspected = [
        statistics.median(event.perf_data.raw) * 1000
        for block in inspect(stock).event_blocks
        for event in block.events
        if event.name == "Method::execute"
    ]
    assert [group["latency_p50_us"] for group in groups] == pytest.approx(inspected)
    assert groups_of(stock, *pte, "--method", "decode") == [("decode", None, 48, 48)]
    named = record(tmp_path, IN_TURN, "-o", "rec")
    changes = etfast_json("diff", stock, named)["labels"]
    assert [(one["before_runs"], one["after_runs"]) for one in changes] == [(96, 96), (48, 48)]
    runs = [row for row in rows_without_times(named) if row["event_block_name"] == "Execute"]
    assert runs == [
        row for row in rows_without_times(stock) if row["event_block_name"] == "Execute"
    ]
    assert "unnamed_methods" in notes("report", stock, "--method", "decode")
    rows = etfast_json("report", stock, *pte, "--by", "instruction")["rows"]
    assert {row["shapes"].split()[0] for row in rows if row["method"]} == {"float32<=[512,16]"}


def test_branches_do_not_split_a_method(tmp_path):
    calls = """
for value in (1.0, -1000.0) * 3:
    module.forward([torch.full((4,), value)])
module.write_etdump_result_to_file('stock')
"""
    run(sys.executable, "-c", PROGRAM + calls, model("branching"), cwd=tmp_path)
    report = etfast_json("report", tmp_path / "stock")
    assert [group["runs"] for group in report["labels"]] == [6]
    assert {"sin.out", "cos.out"} <= {row["operator"] for row in report["rows"]}


def test_the_context_is_stored_and_compared(in_turn, tmp_path):
    context = etfast_json("report", in_turn)["context"]
    assert (context["note.a"], context["note.b"]) == ("1", "x=<y>")
    assert {"executorch", "etfast", "cpu", "system", "date"} <= set(context)
    for side in "ab":
        etfast("run", DEMO_MODEL, "--note", f"side={side}", "-o", tmp_path / side)
    context = etfast_json("report", tmp_path / "a")["context"]
    assert (context["model"], int(context["threads"]) > 0) == (DEMO_MODEL.name, True)
    assert not any("/" in context[key] for key in ("model", "model_hash", "executorch"))
    assert notes("diff", tmp_path / "a", tmp_path / "b")["other_context"] == (
        "The recordings differ in `note.side`: `a` before, and `b` after."
    )
    (tmp_path / "other.pte").write_bytes(DEMO_MODEL.read_bytes() + b"\0")
    assert "other_model" not in notes("report", tmp_path / "a", "--pte", DEMO_MODEL)
    other = (tmp_path / "a", "--pte", tmp_path / "other.pte")
    assert "other_model" in notes("report", *other)
    assert "by its hash" in etfast("events", *other).stderr
    assert "KEY=VALUE" in etfast("run", DEMO_MODEL, "--note", "bare", status=2).stderr


def test_record_stores_the_model_as_run_does(tmp_path):
    etfast("run", DEMO_MODEL, "-o", tmp_path / "run")
    for flag in ("-o", "--log", "--drain"):
        command = ("--ordered-clock", "on", BUILD / "untraced_program", DEMO_MODEL, 1)
        etfast("record", flag, tmp_path / flag, *command)
        recorded = etfast_json("report", tmp_path / flag)["context"]
        of_run = etfast_json("report", tmp_path / "run")["context"]
        only_of_run = ("executorch_from", "device", "clusters", "affinity", "governor")
        assert recorded == {key: value for key, value in of_run.items() if key not in only_of_run}


def test_record_lists_the_models_and_thread_counts_of_a_program(tmp_path):
    calls = f"""
call("forward", 1, 3, 16, 16)
print(lib._threadpool_get_thread_count())
for threads in (17, 19):
    lib._unsafe_reset_threadpool(threads)
    call("forward", 1, 3, 16, 16)
lib._load_for_executorch({str(DEMO_MODEL)!r}).forward([torch.arange(4)])
"""
    command = (sys.executable, "-c", PROGRAM + calls, model("cnn"))
    default = etfast("record", "-o", tmp_path / "rec", *command).stdout.strip()
    context = etfast_json("report", tmp_path / "rec")["context"]
    assert (context["model"], context["threads"]) == (
        f"cnn.pte, {DEMO_MODEL.name}",
        f"{default}, 17, 19",
    )
    assert [context["executorch"]] == RELEASES["PYTHON"]
    for path in (model("cnn"), DEMO_MODEL):
        assert "other_model" not in notes("report", tmp_path / "rec", "--pte", path)
    refusal = etfast("report", tmp_path / "rec", "--pte", model("cnn_xnnpack"), status=2).stderr
    assert "cannot tell which of the dump's models" in refusal


def test_a_model_from_memory_is_not_known(tmp_path):
    script = f"""{RUNTIME}
data = open(sys.argv[1], "rb").read()
lib._load_for_executorch_from_buffer(data).forward([torch.arange(4)])"""
    etfast("record", "-o", tmp_path / "rec", sys.executable, "-c", script, DEMO_MODEL)
    assert etfast_json("report", tmp_path / "rec")["context"]["model"] == "not known"
    assert not etfast("report", tmp_path / "rec", "--pte", DEMO_MODEL).stderr


def test_record_measures_the_delegates_bookkeeping(tmp_path):
    many = (BUILD / "many_tracers", model("transformer_xnnpack"), "_exit", 20)
    etfast("record", "-o", tmp_path / "rec", *many)
    report = etfast_json("report", tmp_path / "rec")
    summary = report["summary"]
    parts = [summary[f"delegate_{part}_us"] for part in ("bookkeeping", "rounding", "rest")]
    (rest,) = [row for row in report["rows"] if row["kind"] == "unattributed"]
    assert parts[0] > 0
    assert sum(parts) == pytest.approx(rest["per_run_us"])
    assert summary["latency_estimate_us"] < summary["latency_p50_us"]
