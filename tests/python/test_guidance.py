"""Suggestions for mistyped words."""

import pytest

from tests.support.programs import etfast


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        (["reprot"], "`etfast report`"),
        (["mem"], "`etfast memory`"),
        (["tensor"], "`etfast tensors`"),
        (["version"], "`etfast --version`"),
        (["report", "x", "--etrecrod=y"], "--etrecord"),
        (["report", "x", "-top", "3"], "--top"),
        (["report", "x", "--peak-g", "3"], "--peak-gflops"),
        (["run", "x.pte", "--thread", "2"], "--threads"),
        (["record", "--profile_every", "2", "true"], "--profile-every"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(words, meant):
    assert f"did you mean {meant}?" in etfast(*words, status=2).stderr


@pytest.mark.parametrize("words", [["xyzzy"], ["x" * 5000], [""], ["report", "x", "--colour"]])
def test_a_word_that_is_near_none_gets_the_way_to_the_help(words):
    assert "did you mean" not in (message := etfast(*words, status=2).stderr)
    assert "is no command" in message or "xxx" in message or "--help`" in message
