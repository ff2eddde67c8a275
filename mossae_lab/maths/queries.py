"""Which images are most worth a label, and how little a few labels can prove."""

import numpy as np
from scipy.special import betaincinv

DESIGN_EFFECT = 1.25  # the variance of a leave-one-out accuracy, over that of independent trials


def doubt(P: np.ndarray) -> np.ndarray:
    """One minus the margin between the two likeliest classes, for each row of probabilities."""
    ranked = np.sort(P, axis=1)
    return 1 - (ranked[:, -1] - ranked[:, -2])


def most_useful(K: np.ndarray, covered: np.ndarray, u: np.ndarray, count: int) -> list[int]:
    """The rows, best first, that stand for most of what is doubtful and has no label near it.

    K (n, n) holds similarities from 0 to 1, ``covered`` (n,) each row's similarity to the nearest
    labelled image, and u (n,) each row's doubt.
    """
    chosen: list[int] = []
    for _ in range(min(count, len(K))):
        # gain_i = Σ_j u_j max(K_ij − c_j, 0)
        gain = np.maximum(K - covered, 0) @ u
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        covered = np.maximum(covered, K[chosen[-1]])
    return chosen


def wilson_interval(right: int, n: int, z: float = 1.96) -> tuple[float, float]:
    """The accuracies that could plausibly give ``right`` of ``n``. z = 1.96 covers 95%."""
    p = right / n
    centre = p + z**2 / (2 * n)
    half = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    return (centre - half) / (1 + z**2 / n), (centre + half) / (1 + z**2 / n)


def leave_one_out_interval(
    right: int, n: int, per_class: float, guessed: bool = False
) -> tuple[float, float]:
    """A 95% interval for a model's accuracy, if ``right`` of ``n`` rows are right when left out.

    It is Clopper and Pearson's interval, with three allowances:

    - Each row helps to classify the others, so n rows count as n / 1.25 independent ones.
    - The class of a row that is left out is one short of the ``per_class`` rows that the model
      has. That may cause up to 1 / ``per_class`` of the errors.
    - A model that went on to learn ``guessed`` labels may have mended half of the rest.
    """
    trials, hits, misses = np.array([n, right, n - right]) / DESIGN_EFFECT
    fewest = misses * max(1 - 1 / per_class, 0) * (0.5 if guessed else 1)
    low = betaincinv(hits, misses + 1, 0.025) if hits else 0
    high = betaincinv(trials - fewest + 1, fewest, 0.975) if fewest >= 1 else 1
    return float(low), float(high)
