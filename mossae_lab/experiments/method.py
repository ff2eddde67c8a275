"""One contestant of a comparison: how it is declared, tuned on validation rows and scored."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from mossae_lab.experiments.splits import Rows
from mossae_lab.models.images.named_features import named_transformer
from mossae_lab.models.networks.user_functions import is_from_a_check
from mossae_lab.parameters import require_flag

Settings = dict[str, Any]
Candidate = tuple[Settings, Settings]  # for the features, and for the classifier


@dataclass(frozen=True)
class Method:
    """A classifier, the features that it works on, and the settings to choose among.

    Parameters
    ----------
    classifier : estimator
    features : transformer or "dino", optional
        Fitted on the training rows. Without one, the classifier gets the data itself. "dino"
        stands for ``ViTFeatures()`` with ``images=True``.
    classifier_grid, features_grid : dict of lists, or a list of those
        As for ``GridSearchCV``. The features are learned once for each of their own settings.
    images : bool
        Give the method ``data.images`` in place of ``data.X``.
    unlabelled : {None, "features", "classifier"}
        How far the training rows without a label go: nowhere, into the fit of the features, or
        into the classifier's too. Their label is -1.
    """

    classifier: Any
    features: Any = None
    classifier_grid: Mapping | Sequence[Mapping] = field(default_factory=dict)
    features_grid: Mapping | Sequence[Mapping] = field(default_factory=dict)
    images: bool = False
    unlabelled: Literal["features", "classifier"] | None = None

    def __post_init__(self) -> None:
        require_flag("images", self.images)
        if isinstance(self.features, str) and self.features == "dino":
            object.__setattr__(self, "features", named_transformer("dino"))
            object.__setattr__(self, "images", True)
        transforms = self.features is None or hasattr(self.features, "transform")
        if not (transforms and hasattr(self.classifier, "fit")):
            raise TypeError(
                f"A method needs a classifier and perhaps a transformer; found "
                f"{self.classifier!r} and {self.features!r}. Try Method(SVC(), features=PCA(20))."
            )
        if self.unlabelled not in (None, "features", "classifier"):
            raise ValueError(
                f"unlabelled is {self.unlabelled!r}. Use None, 'features' or 'classifier'."
            )
        if self.features is None and self.unlabelled == "features":
            raise ValueError(
                "There are no features to learn from unlabelled rows. Give some, or use "
                "unlabelled='classifier'."
            )
        if self.features is None and self.features_grid:
            raise ValueError("features_grid was given without features. Use classifier_grid.")
        # A misspelt setting fails now, where it cannot pass for a weak result.
        for estimator, grid in (
            (self.features, self.features_grid),
            (self.classifier, self.classifier_grid),
        ):
            for settings in ParameterGrid(grid) if grid else ():
                configured(estimator, settings, seed=0)

    def candidates(self, budget: int | None, seed: int) -> list[Candidate]:
        """The whole grid in its own order, or ``budget`` settings drawn from it."""
        features, classifiers = map(ParameterGrid, (self.features_grid, self.classifier_grid))
        grid = [(first, second) for first in features for second in classifiers]
        drawn = np.random.default_rng(seed).permutation(len(grid))[:budget]
        return [grid[i] for i in sorted(drawn)]


def as_method(estimator: Any, **options: Any) -> Method:
    """A classifier as a method. A pipeline's earlier steps are its features."""
    if type(estimator) is not Pipeline or len(estimator) < 2:
        return Method(estimator, **options)
    # An identity ends the features: a pipeline that ends in a stateless step may count as unfitted.
    *steps, (name, classifier) = estimator.steps
    features = Pipeline([*steps, (name, FunctionTransformer())], memory=estimator.memory)
    return Method(classifier, features, **options)


def shown(value: Any) -> Any:
    """A setting for a table: a number, a text, a tuple or None, and never a memory address.

    >>> shown((np.sin, partial(round, ndigits=2), None))
    ('sin', 'round(ndigits=2)', None)
    """
    value = value.item() if isinstance(value, np.generic) else value
    if type(value) is tuple:
        return tuple(map(shown, value))
    if isinstance(value, int | float | str | tuple | None):
        return value
    if isinstance(value, list):
        return str([*map(shown, value)])
    if isinstance(value, partial):
        keywords = (f"{name}={shown(each)}" for name, each in value.keywords.items())
        given = [*(str(shown(each)) for each in value.args), *keywords]
        return f"{shown(value.func)}({', '.join(given)})"
    text = type(value).__name__ if type(value).__repr__ is object.__repr__ else repr(value)
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", " ".join(text.split()))


def configured(estimator: Any, settings: Settings, seed: int) -> Any:
    """A fresh copy with ``settings``, and with ``seed`` for each ``random_state`` left open."""
    estimator = clone(estimator).set_params(**clone(settings, safe=False))
    open_seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return estimator.set_params(**open_seeds)


def reduce(
    method: Method, settings: Settings, train: Rows, test: Rows, seed: int
) -> tuple[Rows, Rows]:
    """Both sets of rows as the classifier will see them."""
    if method.unlabelled is None:
        train = train.labelled()
    if method.features is not None:
        features = configured(method.features, settings, seed)
        train = Rows(features.fit_transform(train.X.copy(), train.y), train.y)
        test = Rows(features.transform(test.X.copy()), test.y)
    return train if method.unlabelled == "classifier" else train.labelled(), test


def classify(method: Method, settings: Settings, train: Rows, test: Rows, seed: int) -> np.ndarray:
    """Whether the classifier is right, for each row of ``test``."""
    classifier = configured(method.classifier, settings, seed).fit(train.X.copy(), train.y)
    return np.ravel(classifier.predict(test.X.copy())) == test.y


def score(method: Method, chosen: Candidate, train: Rows, test: Rows, seed: int) -> Settings:
    """Fit on all of ``train`` and measure on ``test``, in processor seconds."""
    start = _clocks()
    train, test = reduce(method, chosen[0], train, test, seed)
    reduced = _clocks()
    right = classify(method, chosen[1], train, test, seed)
    end = _clocks()
    return {
        "accuracy": float(right.mean()),
        "mistakes": np.flatnonzero(~right).tolist(),
        "dimension": int(np.prod(np.shape(train.X)[1:])),
        "reduction_time": 0.0 if method.features is None else _processor_seconds(start, reduced),
        "classification_time": _processor_seconds(reduced, end),
    }


def _clocks() -> np.ndarray:
    return np.array([time.process_time(), time.perf_counter()])


def _processor_seconds(start: np.ndarray, end: np.ndarray) -> float:
    """The processor time between two readings of ``_clocks``.

    That clock is right only to within a tick, which is 15.6 ms on Windows and longer than many
    fits. Within that range, the wall clock decides.
    """
    before = time.process_time()
    while not (tick := time.process_time() - before):
        pass
    processor, wall = end - start
    return float(np.clip(wall, processor - tick, processor + tick))


def tune(
    method: Method, candidates: list[Candidate], splits: list[tuple[Rows, Rows]], seed: int
) -> tuple[Candidate, Settings]:
    """The first of the best candidates on the (fit, validate) pairs, and how the search went.

    A candidate that the data cannot support, such as more components than rows, is passed over.
    A wrong gradient is not.
    """
    right, failure = np.zeros(len(candidates)), None
    for fit, validate in splits:
        learned_with = None
        for i, (for_features, for_classifier) in enumerate(candidates):
            try:
                if for_features is not learned_with:
                    reduced = reduce(method, for_features, fit, validate, seed)
                    learned_with = for_features
                right[i] += classify(method, for_classifier, *reduced, seed).mean()
            except (ValueError, ArithmeticError, RuntimeError) as error:
                if is_from_a_check(error):
                    raise
                right[i], failure = -np.inf, error
    if failure is not None and np.isinf(right).all():
        raise failure
    best = int(np.argmax(right.round(9)))
    return candidates[best], {
        "validation_accuracy": right[best] / len(splits),
        "n_settings": int(np.isfinite(right).sum()),
    }
