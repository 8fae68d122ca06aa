"""The statistics against SciPy's."""

import json

import numpy as np
import pytest
from scipy import stats

from folders import by_tag, write_pair, write_run


def judged(faulty):
    return json.loads(faulty.run("compare", "base", "new", "--format", "json").stdout)["cases"][0]


def paired(faulty, tmp_path, ratios):
    write_pair(tmp_path, {"a": [[1]] * len(ratios)}, {"a": [[float(ratio)] for ratio in ratios]})
    return judged(faulty)


def assert_inverts(row, p_above, p_below):
    """Each end of the interval is where SciPy's test starts to reject."""
    low, high = np.log([row["low"], row["high"]])
    assert p_above(low - 1e-9) <= 0.025 < p_above(low + 1e-9)
    assert p_below(high + 1e-9) <= 0.025 < p_below(high - 1e-9)


@pytest.mark.parametrize("pairs", [6, 15, 25, 80])
def test_pairs_get_the_signed_rank_test(faulty, tmp_path, pairs):
    logs = np.random.default_rng(pairs).normal(0.08, 0.1, pairs)
    row = paired(faulty, tmp_path, np.exp(logs))

    def p(side, shift=0):
        return stats.wilcoxon(logs - shift, alternative=side, correction=True).pvalue

    assert row["p_value"] == pytest.approx(p("greater" if row["ratio"] > 1 else "less"))
    assert np.log(row["ratio"]) == pytest.approx(np.median(np.add.outer(logs, logs)[np.triu_indices(pairs)] / 2))
    assert_inverts(row, lambda shift: p("greater", shift), lambda shift: p("less", shift))


def test_tied_pairs_get_an_exact_test(faulty, tmp_path):
    ratios = [2, 2, 2, 0.5, 4, 4, 0.25, 8, 2]

    def statistic(values):
        return stats.rankdata(np.abs(values))[values > 0].sum()

    exact = stats.permutation_test((np.log(ratios),), statistic, permutation_type="samples", alternative="greater")
    assert paired(faulty, tmp_path, [*ratios, 1, 1])["p_value"] == pytest.approx(exact.pvalue)


@pytest.mark.parametrize(
    ("runs", "method", "digits"),
    [((5, 7), "exact", 12), ((12, 9), "exact", 12), ((30, 25), "asymptotic", 12), ((30, 25), "asymptotic", 1)],
)
def test_runs_get_the_rank_sum_test(faulty, tmp_path, runs, method, digits):
    random = np.random.default_rng(sum(runs))
    base, new = (random.normal(mean, 0.1, count).round(digits) for mean, count in zip((1, 1.1), runs, strict=True))
    for side, values in (("base", base), ("new", new)):
        for number, value in enumerate(values):
            write_run(tmp_path / side / str(number), {"a": [[float(value)]]}, date=f"2030-01-01T00:{number:02}:00Z")
    row = judged(faulty)

    def p(side, shift=0):
        return stats.mannwhitneyu(np.log(new) - shift, np.log(base), alternative=side, method=method).pvalue

    assert (row["unit"], row["allowance"]) == ("runs", 1)
    assert row["p_value"] == pytest.approx(p("greater" if row["ratio"] > 1 else "less"))
    assert np.log(row["ratio"]) == pytest.approx(np.median(np.subtract.outer(np.log(new), np.log(base))))
    if digits > 1:
        assert_inverts(row, lambda shift: p("greater", shift), lambda shift: p("less", shift))


@pytest.mark.parametrize(("cases", "verdict", "code"), [(1, "slower", 1), (10, "undecided", 4)])
def test_the_level_is_shared_among_the_cases(faulty, tmp_path, cases, verdict, code):
    """Twelve slower pairs give p = 0.00024. One case has 1% * 10 / (12 * 13) = 0.00064 to spend, and ten a tenth."""
    base = {str(tag): [[1]] * 12 for tag in range(cases)}
    write_pair(tmp_path, base, base | {"0": [[1.2 + i / 100] for i in range(12)]})
    row = by_tag(faulty.exits(code, "compare", "base", "new", "--format", "json"))["0"]
    assert (row["verdict"], row["p_value"], row["level"]) == (verdict, 2**-12, pytest.approx(0.1 / 156 / cases))


def test_a_change_point_is_the_cut_of_most_energy(faulty, tmp_path):
    logs = np.random.default_rng(3).normal(0, 0.03, 40) + 0.08 * (np.arange(40) >= 17)
    runs = [
        write_run(tmp_path / str(i), {"a": [[float(np.exp(value))]]}, date=f"2030-01-01T00:{i:02}:00Z")
        for i, value in enumerate(logs)
    ]
    faulty.ok("history", "add", *runs, "--store", "store")
    [trend] = json.loads(faulty.ok("history", "show", "--store", "store", "--format", "json").stdout)["trends"]
    [change] = trend["changes"]

    def energy(cut):
        left, right = logs[:cut], logs[cut:]
        within = sum(np.abs(np.subtract.outer(x, x)).sum() / (len(x) * (len(x) - 1)) for x in (left, right))
        return len(left) * len(right) * (2 * np.abs(np.subtract.outer(left, right)).mean() - within)

    cut = max(range(3, 38), key=energy)
    assert change["index"] == cut
    assert change["p_value"] == pytest.approx(stats.ttest_ind(logs[:cut], logs[cut:]).pvalue)
    assert change["after"] == pytest.approx(np.exp(np.median(logs[cut:])))
