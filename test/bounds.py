"""Bounds on a rate that are as tight as a test's sample allows."""

from scipy import stats


def is_as_good_as(rate, outcomes):
    """False if something that succeeds at `rate` would do this badly under once in 100 samples."""
    return len(outcomes) > 0 and sum(outcomes) >= stats.binom.ppf(0.01, len(outcomes), rate)
