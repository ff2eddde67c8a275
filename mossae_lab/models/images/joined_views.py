"""Several descriptions of an image side by side, and the weight of each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.extmath import randomized_range_finder

from mossae_lab.models.elm.kernel_elm import KernelELM

Views = Iterable[np.ndarray]

N_DIRECTIONS = 768
JUDGING_ROWS = 1000
BOOSTS = (3, 12, 50)  # of one view's share of the variance


@dataclass
class JoinedViews:
    """Each view is scaled to its share of a total variance of 1, so one kernel suits any data."""

    transformers: list[Any]
    shares: np.ndarray
    scales: list[float]
    bases: list[np.ndarray | None]
    widths: list[int]

    @classmethod
    def of(cls, fitted: list, weights: Sequence[float], sample: Views, reduce: bool) -> Self:
        """From each view of a sample. With ``reduce``, a wide one keeps its main directions."""
        views = cls(fitted, np.array(weights) / sum(weights), [], [], [])
        for F, share in zip(sample, views.shares, strict=True):
            variance = F.var(axis=0, dtype=float).sum()
            basis = None
            if reduce and F.shape[1] > 2 * N_DIRECTIONS:
                centred = (F - F.mean(axis=0)).T
                basis = randomized_range_finder(
                    centred, size=N_DIRECTIONS, n_iter=1, random_state=0
                )
            views.scales.append(float(np.sqrt(share / variance)) if variance > 1e-9 else 1.0)
            views.bases.append(basis)
            views.widths.append((F if basis is None else basis).shape[1])
        return views

    def join(self, views: Views) -> np.ndarray:
        """Each transformer's features, scaled and side by side."""
        parts = []
        for F, scale, basis in zip(views, self.scales, self.bases, strict=True):
            parts.append(scale * (F if basis is None else F @ basis))
        return np.hstack(parts)

    def reweighted(self, features: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """``join``'s rows, with the variance shared out in another way."""
        return features * np.repeat(np.sqrt(shares / self.shares, dtype=np.float32), self.widths)

    def choose_shares(
        self, features: np.ndarray, y: np.ndarray, new_head: Callable[[], KernelELM]
    ) -> np.ndarray:
        """The usual shares, unless others clearly lower the leave-one-out squared error.

        "Clearly" is by two standard errors, so that a few labels cannot be fitted by chance.
        """
        if len(self.shares) == 1:
            return self.shares
        rows = np.random.default_rng(0).permutation(len(y))[:JUDGING_ROWS]

        def errors(shares: np.ndarray) -> np.ndarray:
            head = new_head().fit(self.reweighted(features[rows], shares), y[rows])
            T = y[rows][head.left_out_rows_, None] == head.classes_
            return np.square(head.left_out_scores_ - T).sum(axis=1)

        boosted = [
            self.shares * np.where(view, boost, 1)
            for view in np.eye(len(self.shares), dtype=bool)
            for boost in BOOSTS
        ]
        usual, best, best_gain = errors(self.shares), self.shares, 0.0
        for shares in (shares / shares.sum() for shares in boosted):
            gain = usual - errors(shares)
            if gain.mean() > max(best_gain, 2 * gain.std() / np.sqrt(len(gain))):
                best, best_gain = shares, gain.mean()
        return best
