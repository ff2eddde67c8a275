"""From the rows of a comparison to paired differences, intervals and verdicts."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mossae_lab.maths import intervals
from mossae_lab.maths.intervals import CONTRADICTED, HOLDS, TIE, UNCLEAR

ERROR_RATE = 0.05
ACCURACY_MARGIN, TIME_MARGIN = 0.02, float(np.log2(1.1))  # a smaller difference is a tie
UNTESTED = "not tested"
ALL_SETS = "mean of the sets"
TIMES = ("reduction_time", "classification_time", "total_time")
SHORTEST_TIME = 1e-5  # some clocks report 0
COLUMNS = ["dataset", "method", "rival", "difference", "low", "high", "verdict", "differences"]


def weigh(
    results: pd.DataFrame,
    pairs: Sequence[tuple[str, str]],
    measure: str = "accuracy",
    support: tuple[float, float] = (0, np.inf),
    margin: float | None = None,
) -> pd.DataFrame:
    """A row for each data set and (method, rival), then for their mean over several sets.

    A difference is positive where the method is ahead: in accuracy, or in log₂(the rival's time /
    its own). The pairs share ``ERROR_RATE``, so that on one set all their intervals hold at once.
    """
    if margin is None:
        margin = ACCURACY_MARGIN if measure == "accuracy" else TIME_MARGIN
    sets = dict(iter(results.groupby("dataset", sort=False)))
    scopes = {name: [name] for name in sets} | ({ALL_SETS: list(sets)} if len(sets) > 1 else {})
    found = {(name, pair): _paired(sets[name], *pair, measure) for name in sets for pair in pairs}
    rows: list[tuple] = []
    for scope, names in scopes.items():
        for pair in pairs:
            parts = [part for name in names if (part := found[name, pair])]
            if len(parts) < len(names):  # a mean without the sets that failed would flatter
                rows.append((scope, *pair, np.nan, np.nan, np.nan, UNTESTED, []))
                continue
            differences, splits, images = zip(*parts, strict=True)
            means, freedoms = [d.mean() for d in differences], [len(d) - 1 for d in differences]
            freedom = intervals.pooled_freedom(np.array(splits), np.array(freedoms))
            reach = intervals.half_width(sum(splits), freedom, sum(images), ERROR_RATE / len(pairs))
            low, mean, high = (sum(means) + np.array([-reach, 0, reach])) / len(parts)
            shown = means if len(parts) > 1 else differences[0].tolist()
            verdict = intervals.verdict(low, high, support, margin)
            rows.append((scope, *pair, mean, low, high, verdict, shown))
    return pd.DataFrame(rows, columns=COLUMNS)


def jointly(verdicts: Iterable[str]) -> str:
    """A claim holds only if it does for every pair: one clear loss or one tie settles it."""
    found = set(verdicts)
    return next((v for v in (CONTRADICTED, UNTESTED, TIE, UNCLEAR, HOLDS) if v in found), UNTESTED)


def in_words(difference: float, measure: str) -> str:
    """Percentage points of accuracy, or how many times as fast.

    >>> in_words(0.0123, "accuracy"), in_words(-1, "total_time")
    ('+1.2', '0.5×')
    """
    if np.isnan(difference):
        return "–"
    if measure == "accuracy":
        return f"{100 * difference:+z.1f}".replace("-", "−")
    return f"{float(f'{2**difference:.2g}'):g}×"


def _paired(
    rows: pd.DataFrame, method: str, rival: str, measure: str
) -> tuple[np.ndarray, float, float] | None:
    """Each seed's difference, and their mean's variance from the splits and from the images."""
    ours, theirs = (
        rows[rows.method == name].drop_duplicates("seed").sort_values("seed")
        for name in (method, rival)
    )
    failed = ours.accuracy.isna().any() or theirs.accuracy.isna().any()
    if failed or len(ours) < 2 or ours.seed.tolist() != theirs.seed.tolist():
        return None
    n_train, n_test = ours.n_train.mean(), ours.n_test.mean()
    if measure != "accuracy":  # a time belongs to a whole split, and to no one image
        differences = np.log2(seconds(theirs, measure) / seconds(ours, measure))
        return differences, intervals.split_variance(differences, n_train, n_test), 0.0
    differences = ours.accuracy.to_numpy() - theirs.accuracy.to_numpy()
    both = zip(ours.mistakes, theirs.mistakes, strict=True)
    disagreement = np.mean([len(set(a) ^ set(b)) for a, b in both]) / n_test
    n_images = ours.get("n_tested", ours.n_test).max()
    from_seeds = intervals.seed_variance(differences, n_train, n_test)
    return differences, from_seeds, intervals.image_variance(disagreement, n_images)


def seconds(rows: pd.DataFrame, measure: str) -> np.ndarray:
    steps = list(TIMES[:2]) if measure == "total_time" else [measure]
    return np.maximum(rows[steps].to_numpy(float).sum(axis=1), SHORTEST_TIME)
