"""The 95% interval of a number that several processes have each measured."""

from __future__ import annotations

import math
import statistics

from .results import Estimate

# Student's t at 97.5%, for the degrees of freedom where the series below is too coarse.
FEW_DEGREES = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


def student_t(degrees: int) -> float:
    """Beyond the table it is the Cornish-Fisher series, which is right to 0.2% from five degrees on."""
    z = statistics.NormalDist().inv_cdf(0.975)
    terms = (z, (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return FEW_DEGREES.get(degrees) or math.fsum(term / degrees**power for power, term in enumerate(terms))


def estimate_mean(groups: list[list[float]], pooled: float) -> Estimate:
    """Each group has two values or more, and shows how one independent part of the measurement moves `pooled`.

    Times and their ratios vary by factors, so positive values are averaged as logarithms. Several groups are combined
    as in Welch's test.
    """
    values = [value for group in groups for value in group]
    if min(values) == max(values):
        return Estimate(values[0], values[0], values[0])
    is_positive = min(*values, pooled) > 0
    scaled = [[math.log(value) for value in group] for group in groups] if is_positive else groups
    mean = sum(map(statistics.fmean, scaled)) - (len(groups) - 1) * (math.log(pooled) if is_positive else pooled)
    variances = [statistics.variance(group) / len(group) for group in scaled]
    weights = sum(variance**2 / (len(group) - 1) for variance, group in zip(variances, groups, strict=True))
    degrees = math.floor(sum(variances) ** 2 / weights + 1e-9) if weights else 1
    doubt = student_t(degrees) * math.sqrt(sum(variances))
    ends = mean, mean - doubt, mean + doubt
    return Estimate(*(map(math.exp, ends) if is_positive else ends))
