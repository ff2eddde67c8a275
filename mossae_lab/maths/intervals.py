"""How far a mean of paired differences can be trusted, and what it then shows."""

import numpy as np
from scipy.special import ndtri, stdtrit

HOLDS, TIE, UNCLEAR, CONTRADICTED = "holds", "tie", "no clear difference", "contradicted"


def split_variance(differences: np.ndarray, n_train: float, n_test: float) -> float:
    """The variance of the mean over J splits of one set, which share most of their rows.

    (1/J + n_test/n_train) s², after Nadeau and Bengio (2003).
    """
    return (1 / len(differences) + n_test / n_train) * differences.var(ddof=1)


def seed_variance(differences: np.ndarray, n_train: float, n_test: float) -> float:
    """The variance of the mean over J splits, to which ``image_variance`` is added.

    s² / min(J, K), where K test sets hold all the images: further seeds only reuse them.
    """
    n_folds = (n_train + n_test) / n_test
    return differences.var(ddof=1) / min(len(differences), n_folds)


def image_variance(disagreement: float, n_images: int) -> float:
    """The variance that comes from having tested on these images and not on others.

    ``disagreement`` is the share that just one of the two methods gets right. One more such image
    is counted, as methods that agreed on a few images need not agree on all.
    """
    return (disagreement * n_images + 1) / n_images**2


def half_width(from_splits: float, freedom: float, from_images: float, error_rate: float) -> float:
    """√(t² V_seeds + z² V_images), where t has ``freedom`` = J − 1 degrees of freedom."""
    t, z = stdtrit(freedom, 1 - error_rate / 2), ndtri(1 - error_rate / 2)
    return np.sqrt(t**2 * from_splits + z**2 * from_images)


def pooled_freedom(variances: np.ndarray, freedoms: np.ndarray) -> float:
    """The degrees of freedom of a sum of estimated variances, after Welch and Satterthwaite."""
    return variances.sum() ** 2 / np.sum(variances**2 / freedoms) if variances.any() else np.inf


def verdict(
    low: float, high: float, support: tuple[float, float] = (0, np.inf), margin: float = 0
) -> str:
    """A claim holds if its whole interval lies in the range that would support it.

    An undecided claim of a lead is a tie if the interval lies within ``margin`` of zero.
    """
    least, most = support
    if least < low and high < most:
        return HOLDS
    if high < least or most < low:
        return CONTRADICTED
    return TIE if 0 in support and -margin < low and high < margin else UNCLEAR
