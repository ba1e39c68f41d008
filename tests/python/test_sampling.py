"""Which runs get operator detail, on the real runtime."""

import pytest

from tests.support.models import model
from tests.support.programs import etfast, etfast_json


@pytest.mark.parametrize(("warmup", "every"), [(3, 2), (4, 2), (3, 8), (4, 8)])
def test_a_branch_that_every_second_call_takes_keeps_its_share(warmup, every, tmp_path):
    options = ("--warmup", warmup, "--profile-every", every, "--runs", 64)
    etfast("run", model("key_frames"), *options, "-o", tmp_path / "rec")
    report = etfast_json("report", tmp_path / "rec")
    assert report["summary"]["detailed_runs"] == 64 // every
    (tanh,) = (row for row in report["rows"] if row["operator"] == "tanh.out")
    assert tanh["calls_per_run"] == 1
    assert tanh["typical_us"] > 0
