"""How far a mean of paired differences can be trusted, and what it then shows."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

HOLDS, UNCLEAR, CONTRADICTED = "holds", "no clear difference", "contradicted"


def split_variance(differences: np.ndarray, n_train: float, n_test: float) -> float:
    """The variance of the mean over J splits of one set, which share most of their rows.

    (1/J + n_test/n_train) s², after Nadeau and Bengio (2003).
    """
    return (1 / len(differences) + n_test / n_train) * differences.var(ddof=1)


def image_variance(disagreement: float, n_images: int) -> float:
    """The variance that comes from having tested on these images and not on others.

    ``disagreement`` is the share that just one of the two methods gets right. One more such image
    is counted, as methods that agreed on a few images need not agree on all.
    """
    return (disagreement * n_images + 1) / n_images**2


def half_width(variances: ArrayLike, freedoms: ArrayLike, error_rate: float) -> float:
    """Student's interval for a sum of parts, each with its variance and degrees of freedom."""
    variances = np.asarray(variances, float)
    doubt = np.sum(variances**2 / np.asarray(freedoms))
    freedom = variances.sum() ** 2 / doubt if doubt else np.inf  # Welch and Satterthwaite
    return stdtrit(freedom, 1 - error_rate / 2) * np.sqrt(variances.sum())


def verdict(low: float, high: float, support: tuple[float, float] = (0, np.inf)) -> str:
    """A claim holds if its whole interval lies in the range that would support it."""
    least, most = support
    if least < low and high < most:
        return HOLDS
    return CONTRADICTED if high < least or most < low else UNCLEAR
