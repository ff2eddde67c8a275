"""Three classifiers, each with its own view, label the unlabelled rows for each other."""

from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths import cotraining as maths
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.labels import LabelledScoreMixin, encode_labels
from mossae_lab.models.semi_supervised.pseudo_labelling import pseudo_label_rounds
from mossae_lab.models.semi_supervised.retraining import probabilities, retrainer
from mossae_lab.parameters import require, require_count, seeded
from mossae_lab.progress import progress


class CoTrainingClassifier(LabelledScoreMixin, BaseEstimator):
    """Learns from a few labelled rows and a pool of rows whose label is -1.

    Parameters
    ----------
    estimators : list of three classifiers, optional
        ``KernelELM(C=100)`` three times by default.
    views : list of three, optional
        Each estimator's columns: a slice, numbers, a mask or a frame's column names. With None,
        each gets all of X, which may then be images.
    rule : {"balanced", "paper"}
        "paper" admits for good the unanimous rows and the best of those with two votes.
        "balanced" labels the whole pool anew each round, within a growing quota for each class.
    max_rounds : int
        With 0, the model is the vote of the three on the true labels alone.
    share : float
        The part of the two-vote rows that the paper's rule admits in a round.
    max_pool : int
        Of more unlabelled rows than this, a random sample is used.

    Attributes
    ----------
    estimators_, first_estimators_ : lists of three classifiers
        After the last round, and before the first. They predict indices into ``classes_``.
    trust_ : float
        The weight of ``estimators_`` in a prediction; ``first_estimators_`` have the rest.
    pseudo_labels_ : array (n,)
        Each training row's pseudo-label as an index into ``classes_``, or -1 if it has none.
    history_ : DataFrame
        A line for each label given: ``round``, ``row``, ``label``, ``votes``, ``confidence``.
    n_rounds_ : int
    stop_reason_ : {"last round", "no unlabelled rows", "plenty of labels", "no agreement",
        "all labelled"}

    References
    ----------
    Ge, Yu, Zhou and Ma (2019), Deep learning image classification algorithm based on
    semi-supervised collaboration training, article 1006-9348(2019)02-0196.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X, y = load_digits(return_X_y=True)
    >>> few = np.where(np.arange(len(y)) < 30, y, -1)
    >>> views = [slice(0, 64, 3), slice(1, 64, 3), slice(2, 64, 3)]
    >>> vote = CoTrainingClassifier(views=views, max_rounds=0).fit(X, few)
    >>> model = CoTrainingClassifier(views=views, random_state=0).fit(X, few)
    >>> model.score(X[30:], y[30:]) > vote.score(X[30:], y[30:]), model.stop_reason_
    (True, 'last round')
    """

    max_pool = 1500  # for stored models that have no such parameter

    def __init__(
        self,
        estimators: Sequence[Any] | None = None,
        views: Sequence[Any] | None = None,
        rule: str = "balanced",
        *,
        max_rounds: int = 6,
        share: float = 0.9,
        max_pool: int = 1500,
        random_state: Any = None,
    ) -> None:
        self.estimators = estimators
        self.views = views
        self.rule = rule
        self.max_rounds = max_rounds
        self.share = share
        self.max_pool = max_pool
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Run every round. A row's label is -1 where it has none, or None among strings."""
        require_count("max_rounds", self.max_rounds, least=0)
        for _ in progress(self.fit_steps(X, y), "Co-training", self.max_rounds + 1):
            pass
        return self

    def fit_steps(self, X: Any, y: ArrayLike) -> Iterator[int]:
        """Yield each round's number, from 0. At each, the model can be used as it then stands."""
        rules = ("balanced", "paper")
        require("rule", self.rule, self.rule in rules, f"one of {rules}")
        is_share = isinstance(self.share, Real) and 0 <= self.share <= 1
        require("share", self.share, is_share, "a number from 0 to 1")
        require_count("max_pool", self.max_pool)
        X = self._checked(X, reset=True)
        self.classes_, y = encode_labels(X, y, semi_supervised=True)
        self.views_ = self._columns(X)
        rng = seeded(self.random_state)
        labelled, pool = np.flatnonzero(y != UNLABELLED), np.flatnonzero(y == UNLABELLED)
        heads = zip(self._heads(rng), self._split(X[labelled]), strict=True)
        self.first_estimators_ = [head.fit(view, y[labelled]) for head, view in heads]
        self.estimators_ = self.first_estimators_
        self.pseudo_labels_ = np.full(len(y), UNLABELLED)
        self.rounds_: list[dict[str, np.ndarray]] = []
        self.n_rounds_, self.trust_ = 0, 0.0
        self.stop_reason_ = "last round" if len(pool) else "no unlabelled rows"
        if len(pool) and self.rule == "balanced" and not maths.trust(self.max_pool, len(labelled)):
            self.stop_reason_ = "plenty of labels"
        yield 0
        if self.max_rounds and self.stop_reason_ == "last round":
            yield from self._rounds(X, y, np.sort(rng.permutation(pool)[: self.max_pool]), rng)

    def _rounds(
        self, X: np.ndarray, y: np.ndarray, pool: np.ndarray, rng: np.random.Generator
    ) -> Iterator[int]:
        """Run the rounds on the rows ``pool``, and record each."""
        labelled = np.flatnonzero(y != UNLABELLED)
        views = zip(self.first_estimators_, self._split(X[np.r_[labelled, pool]]), strict=True)
        heads = [retrainer(first, view, y[labelled]) for first, view in views]
        for result in pseudo_label_rounds(heads, self.max_rounds, rng, self.rule, self.share):
            self.rounds_.append({"rows": pool[result.admitted], **result.ballot._asdict()})
            self.pseudo_labels_ = np.full(len(y), UNLABELLED)
            self.pseudo_labels_[pool] = result.pseudo_labels
            self.estimators_ = [head.model for head in heads]
            self.n_rounds_, self.trust_ = len(self.rounds_), result.trust
            yield self.n_rounds_
        if self.rule == "paper" and (self.pseudo_labels_[pool] != UNLABELLED).all():
            self.stop_reason_ = "all labelled"
        elif self.n_rounds_ < self.max_rounds:
            self.stop_reason_ = "no agreement"

    @property
    def history_(self) -> pd.DataFrame:
        lines = [
            (number, row, self.classes_[label], votes, confidence)
            for number, given in enumerate(self.rounds_, 1)
            for row, label, votes, confidence in zip(*given.values(), strict=True)
        ]
        return pd.DataFrame(lines, columns=["round", "row", "label", "votes", "confidence"])

    def predict_proba(self, X: Any) -> np.ndarray:
        """The mean of the classifiers' probabilities, the first and the last weighed by trust."""
        check_is_fitted(self)
        views = self._split(self._checked(X, reset=False))
        panels = ((self.trust_, self.estimators_), (1 - self.trust_, self.first_estimators_))
        opinions = [
            weight / 3 * probabilities(head, view)
            for weight, heads in panels
            for head, view in zip(heads, views, strict=True)
            if weight
        ]
        return np.sum(opinions, axis=0)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _checked(self, X: Any, reset: bool) -> np.ndarray:
        return validate_data(self, X, reset=reset, allow_nd=self.views is None)

    def _heads(self, rng: np.random.Generator) -> list[Any]:
        """Fresh copies of the estimators, with a seed wherever one was left open."""
        given = [KernelELM(C=100)] * 3 if self.estimators is None else self.estimators
        are_three = isinstance(given, list | tuple) and len(given) == 3
        are_three = are_three and all(hasattr(head, "predict") for head in given)
        require("estimators", given, are_three, "a list of three classifiers")
        heads = [clone(head) for head in given]
        for head in heads:
            require(
                "a head", head, not get_tags(head).input_tags.pairwise, "given rows, not a kernel"
            )
            for name, value in head.get_params().items():
                if name.endswith("random_state") and value is None:
                    head.set_params(**{name: int(rng.integers(2**31))})
        return heads

    def _columns(self, X: np.ndarray) -> list[np.ndarray] | None:
        if self.views is None:
            return None
        are_three = hasattr(self.views, "__len__") and len(self.views) == 3
        require("views", self.views, are_three, "a list of three sets of columns")
        numbers = np.arange(X.shape[1])
        names = pd.Series(numbers, getattr(self, "feature_names_in_", None))
        columns = []
        for i, view in enumerate(self.views):
            try:
                by_name = np.asarray(view).dtype.kind in "OU" and not isinstance(view, slice)
                chosen = view if isinstance(view, slice) else np.atleast_1d(view)
                columns.append(names.loc[chosen].to_numpy() if by_name else numbers[chosen])
            except (IndexError, KeyError, TypeError) as error:
                raise ValueError(
                    f"views[{i}] does not fit X's {len(numbers)} columns: {error}"
                ) from None
            require(f"views[{i}]", view, columns[i].size > 0, f"some of X's {len(numbers)} columns")
        return columns

    def _split(self, X: np.ndarray) -> list[np.ndarray]:
        if self.views_ is None:
            return [X] * 3
        runs = [(np.diff(view) == 1).all() for view in self.views_]  # these need no copy
        pairs = zip(self.views_, runs, strict=True)
        return [X[:, v[0] : v[-1] + 1] if is_run else X.take(v, axis=1) for v, is_run in pairs]
