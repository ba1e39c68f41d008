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


@pytest.mark.parametrize(
    ("words", "ending"),
    [
        (["xyzzy"], "see `etfast --help`"),
        ([""], "see `etfast --help`"),
        (["x" * 5000], "xxx"),
        (["report", "x", "--colour"], "see `etfast report --help`"),
    ],
)
def test_a_word_that_is_near_none_gets_the_way_to_the_help(words, ending):
    assert etfast(*words, status=2).stderr.endswith(f"{ending}\n")
