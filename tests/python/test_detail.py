"""`--detail kernels` leaves out the OPERATOR_CALLs around kernels, and changes no answer."""

import pytest

from tests.support.inspector import rows_without_times
from tests.support.models import model, with_layers
from tests.support.programs import BUILD, DEMO_MODEL, etfast, etfast_json, notes

LEVELS = ("all", "kernels")


def calls(dump, *flags):
    rows = etfast_json("report", dump, *flags)["rows"]
    return sorted(
        str([row.get(key) for key in ("label", "kind", "name", "instruction", "calls", "flops")])
        for row in rows
    )


def printed_rows(dump):
    return [row for row in rows_without_times(dump) if row["event_name"] != "OPERATOR_CALL"]


@pytest.mark.parametrize("name", ["transformer", "transformer_xnnpack", "branching", "mapped"])
def test_reports_and_the_inspector_have_the_same_rows(name, tmp_path):
    everything, kernels = (tmp_path / level for level in LEVELS)
    for dump in (everything, kernels):
        etfast("run", model(name), "--runs", 6, "--detail", dump.name, "-o", dump)
    assert etfast_json("check", kernels)["events"] < etfast_json("check", everything)["events"]
    views = [(), *(("--by", by, *with_layers(name)) for by in ("op", "instruction", "module"))]
    for flags in views:
        assert calls(kernels, *flags) == calls(everything, *flags)
    assert printed_rows(kernels) == printed_rows(everything)
    listed = [etfast_json("kernels", model(name), dump)["rows"] for dump in (everything, kernels)]
    assert len({str(sorted((row["name"], row["calls"]) for row in rows)) for rows in listed}) == 1


@pytest.mark.parametrize(
    ("name", "flags"), [("several_methods", ("--all-methods",)), ("llm", ("--new-tokens", 4))]
)
def test_prim_ops_stay_with_several_methods_and_in_a_language_model(name, flags, tmp_path):
    for level in LEVELS:
        etfast("run", model(name), "--runs", 4, *flags, "--detail", level, "-o", tmp_path / level)
    found = calls(tmp_path / "kernels", "--pte", model(name))
    assert found == calls(tmp_path / "all", "--pte", model(name))
    assert any("'operator'" in row for row in found) == (name == "llm")


@pytest.mark.parametrize("keeps", ["-o", "--log", "--drain"])
def test_record_takes_the_level_and_a_diff_names_it(keeps, tmp_path):
    for level in LEVELS:
        flags = ("--detail", level, "--profile-every", 2, keeps, tmp_path / level)
        etfast("record", *flags, BUILD / "untraced_program", DEMO_MODEL, 8, 2, 2)
    assert calls(tmp_path / "kernels") == calls(tmp_path / "all")
    sizes = [etfast_json("check", tmp_path / level)["events"] for level in LEVELS]
    assert sizes[1] < 0.6 * sizes[0]
    told = notes("diff", tmp_path / "all", tmp_path / "kernels")["other_context"]
    assert "`detail`: none before, and `kernels` after" in told


def test_an_operator_takes_44_bytes_of_the_dump(tmp_path):
    for runs in (1, 11):
        flags = ("--runs", runs, "--profile-every", 1, "--detail", "kernels")
        etfast("run", model("add_chain"), *flags, "-o", tmp_path / str(runs))
    added_bytes = (tmp_path / "11").stat().st_size - (tmp_path / "1").stat().st_size
    assert added_bytes // 10_000 == 44


def test_a_longer_model_is_refused_as_at_the_default_level(tmp_path):
    etfast("run", model("short_chain"), "--runs", 2, "--detail", "kernels", "-o", tmp_path / "run")
    refusal = etfast("report", tmp_path / "run", "--pte", model("add_chain"), status=2).stderr
    assert "a run has 100 instructions" in refusal


def test_an_unknown_level_is_refused():
    assert "all|kernels" in etfast("run", DEMO_MODEL, "--detail", "ops", status=2).stderr


def test_the_clock_is_ordered_for_run_and_for_a_programs_own_tracer_on_request(tmp_path):
    def clock_of(*arguments):
        etfast(arguments[0], "-o", tmp_path / "out", *arguments[1:])
        assert calls(tmp_path / "out")
        return etfast_json("report", tmp_path / "out")["context"].get("clock")

    program = (BUILD / "plain_program", DEMO_MODEL, 2)
    assert clock_of("run", DEMO_MODEL) == "ordered"
    assert clock_of("run", DEMO_MODEL, "--ordered-clock", "off") is None
    assert clock_of("record", *program) is None
    assert clock_of("record", "--ordered-clock", "on", *program) == "ordered"
