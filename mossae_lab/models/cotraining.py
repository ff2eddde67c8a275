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
from mossae_lab.models.kernel_elm import KernelELM
from mossae_lab.models.labels import LabelledScoreMixin, encode_labels
from mossae_lab.models.parameters import require, require_count, seeded
from mossae_lab.models.pupils import enrol, probabilities
from mossae_lab.progress import progress

FIRST_QUOTA, LAST_QUOTA = 0.3, 0.9  # of each class's expected size
STUDIED = 0.6  # A classifier repeats what it was taught, so the rest get a fresh opinion.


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
    stop_reason_ : {"last round", "no unlabelled rows", "no agreement", "all labelled"}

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

    def __init__(
        self,
        estimators: Sequence[Any] | None = None,
        views: Sequence[Any] | None = None,
        rule: str = "balanced",
        *,
        max_rounds: int = 6,
        share: float = 0.9,
        random_state: Any = None,
    ) -> None:
        self.estimators = estimators
        self.views = views
        self.rule = rule
        self.max_rounds = max_rounds
        self.share = share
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
        X = self._checked(X, reset=True)
        self.classes_, y = encode_labels(X, y, semi_supervised=True)
        self.views_ = self._columns(X)
        rng = seeded(self.random_state)
        labelled, pool = np.flatnonzero(y != UNLABELLED), np.flatnonzero(y == UNLABELLED)
        heads = zip(self._heads(rng), self._split(X), strict=True)
        pupils = [enrol(head, view, labelled, y) for head, view in heads]
        self.estimators_ = self.first_estimators_ = [pupil.first for pupil in pupils]
        self.pseudo_labels_ = np.full(len(y), UNLABELLED)
        self.rounds_: list[dict[str, np.ndarray]] = []
        self.n_rounds_, self.trust_ = 0, 0.0
        self.stop_reason_ = "last round" if len(pool) else "no unlabelled rows"
        yield 0
        for number in range(1, self.max_rounds + 1 if len(pool) else 0):
            opinions = np.array([pupil.opinion(pool) for pupil in pupils])
            if number == 1:
                first_belief = opinions.mean(axis=0)
            if self.rule == "paper":
                ballot = maths.majority(opinions)
                admitted = maths.paper_rule(ballot, self.share)
            else:
                belief = self.trust_ * opinions.mean(axis=0) + (1 - self.trust_) * first_belief
                ballot = maths.likeliest(belief, opinions)
                fill = np.interp(
                    number - self.max_rounds, [1 - self.max_rounds, 0], [FIRST_QUOTA, LAST_QUOTA]
                )
                shares = maths.class_shares(ballot, len(self.classes_), len(labelled))
                admitted = maths.balanced_rule(ballot, fill * shares * len(pool))
            if not admitted.any():
                self.stop_reason_ = "no agreement"
                return
            given = maths.Ballot(*(column[admitted] for column in ballot))
            self.rounds_.append({"rows": pool[admitted], **given._asdict()})
            self.pseudo_labels_ = self.pseudo_labels_.copy()
            self.pseudo_labels_[pool] = np.where(admitted, ballot.labels, UNLABELLED)
            taught = np.flatnonzero(self.pseudo_labels_ != UNLABELLED)
            if self.rule == "paper":
                pool, self.trust_ = pool[~admitted], 1.0
            else:
                self.trust_ = maths.trust(len(taught), len(labelled))
                if number < self.max_rounds:
                    taught = taught[rng.random(len(taught)) < STUDIED]
            for pupil in pupils:
                pupil.learn(taught, np.maximum(y, self.pseudo_labels_))
            self.estimators_, self.n_rounds_ = [pupil.model for pupil in pupils], number
            yield number
            if not len(pool):
                self.stop_reason_ = "all labelled"
                return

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
