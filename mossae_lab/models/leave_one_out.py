"""Choosing an extreme learning machine's C by the scores of rows that were left out."""

from collections.abc import Sequence

import numpy as np

from mossae_lab.models.parameters import positive_numbers

Choice = float | Sequence[float] | np.ndarray | str | None


def judging_weights(T: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's say in leave-one-out, 1 on average. The only row of its class has none."""
    return weights / weights.mean() * (T @ T.sum(axis=0) > 1)


def without_lost_classes(scores: np.ndarray, T: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Left-out scores in which a row's class ranks last, if ``counts`` gives it no other row."""
    lost = (T > 0) & (counts == 1)
    return np.where(lost, np.nextafter(scores.min(axis=-1, keepdims=True), -np.inf), scores)


def candidate_Cs(C: Choice, size: float = 1.0) -> list[float]:
    """The values asked for, or a default range for a Gram matrix with ``size`` on its diagonal."""
    if C is None:
        return [float(f"{C / (size or 1):.3g}") for C in np.logspace(-1, 4, 11)]
    return positive_numbers("C", C)


def judge(Cs: list[float], scores: np.ndarray, T: np.ndarray, say: np.ndarray) -> list[dict]:
    """How well each C's left-out scores match T: NaN if no row has a say."""
    shares = say / (say.sum() or np.nan)
    errors = ((scores - T) ** 2).sum(axis=2) @ shares
    accuracies = (scores.argmax(axis=2) == T.argmax(axis=1)) @ shares
    return [
        {"C": C, "squared_error": error, "accuracy": accuracy}
        for C, error, accuracy in zip(Cs, errors.tolist(), accuracies.tolist(), strict=True)
    ]


def best_trial(trials: list[dict], n_Cs: int) -> int:
    """The one of least error; with nothing to go by, the middle C at the first width."""
    errors = np.array([trial["squared_error"] for trial in trials])
    return n_Cs // 2 if np.isnan(errors).all() else int(np.nanargmin(errors))
