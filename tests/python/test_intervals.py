"""The intervals agree with SciPy's, and cover the truth as often as they claim."""

import ctypes

import numpy
import pytest
from scipy import stats

from tests.support.programs import BUILD

LIBRARY = ctypes.CDLL(str(BUILD / "libjudge.so"))
TRIALS = 1000


def judge(before, after, look=0):
    """Each side has a row of runs for each recording."""
    sides = [numpy.ascontiguousarray(side, dtype="float64") for side in (before, after)]
    percent, size = (ctypes.c_double * 3)(), ctypes.c_size_t
    pointers = (ctypes.c_void_p * 2)(*(side.ctypes.data for side in sides))
    assert (
        LIBRARY.judge(
            pointers, (size * 2)(*map(len, sides)), size(before.shape[1]), size(look), percent
        )
        & 1
    )
    return list(percent)


def recordings(random, count, spread, scale=1.0):
    """Processes shift by more than their runs differ, and a run in twenty stalls."""
    shifts = random.normal(0, spread, (count, 1))
    stalls = numpy.where(random.random((count, 15)) < 0.05, 5, 1)
    return scale * 100 * numpy.exp(shifts + random.normal(0, 0.01, (count, 15))) * stalls


def as_percent(*logarithms):
    return pytest.approx([100 * numpy.expm1(one) for one in logarithms], rel=1e-6)


@pytest.mark.parametrize("counts", [(2, 2), (3, 9), (40, 25), (1, 4), (5, 1)])
def test_recordings_get_welchs_interval(counts):
    random = numpy.random.default_rng(counts)
    before, after = recordings(random, counts[0], 0.02), recordings(random, counts[1], 0.06, 1.1)
    a, b = (numpy.log(numpy.median(side, axis=1)) for side in (before, after))
    interval = stats.ttest_ind(b, a, equal_var=1 in counts).confidence_interval(0.95)
    assert judge(before, after) == as_percent(b.mean() - a.mean(), *interval)


@pytest.mark.parametrize(("count", "look"), [(4, 1), (10, 4), (600, 299)])
def test_processes_get_the_paired_interval_at_their_looks_level(count, look):
    random = numpy.random.default_rng(count)
    before, after = recordings(random, count, 0.02), recordings(random, count, 0.02, 0.7)
    ratios = numpy.median(numpy.log(after / before), axis=1)
    interval = stats.ttest_1samp(ratios, 0).confidence_interval(1 - 0.05 / (look * (look + 1)))
    assert judge(before, after, look) == as_percent(ratios.mean(), *interval)


@pytest.mark.parametrize(
    ("counts", "spreads"), [((3, 3), (0.05, 0.05)), ((5, 10), (0.08, 0.02)), ((1, 5), (0.05, 0.05))]
)
def test_intervals_of_recordings_cover_the_truth(counts, spreads):
    random, covered = numpy.random.default_rng(0), 0
    for _ in range(TRIALS):
        sides = [recordings(random, *side) for side in zip(counts, spreads, (1, 1.12), strict=True)]
        _, low, high = judge(*sides)
        covered += low < 12 < high
    assert 0.93 < covered / TRIALS < 0.98


def test_the_truth_is_covered_at_every_look_so_stopping_early_misleads_no_more():
    random, covered = numpy.random.default_rng(0), 0
    for _ in range(TRIALS):
        # The machine has two speeds, which runs in turn share.
        speeds = numpy.where(random.random((30, 15)) < 0.5, 1, 1.6)
        before, after = (speeds * recordings(random, 30, 0.02, scale) for scale in (1, 1.12))
        looks = (judge(before[:count], after[:count], count // 2 - 1) for count in range(4, 31, 2))
        covered += all(low < 12 < high for _, low, high in looks)
    assert 0.94 < covered / TRIALS < 0.99
