"""Choosing an extreme learning machine's C by the scores of rows that were left out."""

from collections.abc import Sequence

import numpy as np

from mossae_lab.parameters import positive_numbers

Choice = float | Sequence[float] | np.ndarray | str | None


def candidate_Cs(C: Choice, size: float = 1.0) -> list[float]:
    """The values asked for, or a default range for a Gram matrix with ``size`` on its diagonal."""
    if C is None:
        return [float(f"{C / (size or 1):.3g}") for C in np.logspace(-1, 4, 11)]
    return positive_numbers("C", C)


def only_of_its_class(T: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Whether leaving each row out would empty its class. ``counts`` has the classes' sizes."""
    return T @ counts == 1


def rank_emptied_classes_last(scores: np.ndarray, T: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Left-out scores in which a class that is left with no row cannot win."""
    lowest = np.nextafter(scores.min(axis=1, keepdims=True), -np.inf)
    return np.where((T > 0) & (counts == 1), lowest, scores)


def summarise_trials(
    Cs: list[float], scores: np.ndarray, T: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> list[dict]:
    """The squared error and the accuracy of each C's left-out scores.

    The only row of a class is wrong whatever C is, so it adds nothing to the squared error, which
    is NaN if there are no other rows.
    """
    counted = weights * ~only_of_its_class(T, counts)
    errors = ((scores - T) ** 2).sum(axis=2) @ counted / (counted.sum() or np.nan)
    accuracies = (scores.argmax(axis=2) == T.argmax(axis=1)) @ counted / weights.sum()
    return [
        {"C": C, "squared_error": error, "accuracy": accuracy}
        for C, error, accuracy in zip(Cs, errors.tolist(), accuracies.tolist(), strict=True)
    ]


def best_trial(trials: list[dict], n_Cs: int) -> int:
    """The one of least error; with nothing to go by, the middle C at the first width."""
    errors = np.array([trial["squared_error"] for trial in trials])
    return n_Cs // 2 if np.isnan(errors).all() else int(np.nanargmin(errors))
