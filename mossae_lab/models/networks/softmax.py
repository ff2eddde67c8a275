"""Softmax regression, and what every classifier that ends in a softmax does once it is trained."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths.activations import softmax
from mossae_lab.maths.conditioning import inverse_curvature
from mossae_lab.maths.losses import cross_entropy
from mossae_lab.maths.network import Network
from mossae_lab.models.labels import LabelledScoreMixin, encode_labels
from mossae_lab.models.networks.stages import Stage, checked
from mossae_lab.models.networks.tasks import Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, StepwiseEstimator, descend
from mossae_lab.parameters import PREFER_FLOAT32, seeded

TYPICAL_CURVATURE = 0.01  # p(1 − p) near the optimum, which sets how much the data curves the loss


class SoftmaxOutput(LabelledScoreMixin, StepwiseEstimator):
    """A classifier whose ``_scores`` are the logarithms of its probabilities, up to a constant."""

    classes_: np.ndarray

    def _scores(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each of ``classes_``, for each row."""
        check_is_fitted(self)
        return softmax(self._scores(validate_data(self, X, dtype=PREFER_FLOAT32, reset=False)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class SoftmaxRegression(SoftmaxOutput):
    """A linear classifier: p = softmax(xW + b).

    It minimises J = −(1/n) Σ log p[y] + (λ/2)‖W‖². With three classes or more, that is
    scikit-learn's ``LogisticRegression`` with C = 1/(nλ); with two, C = 2/(nλ).

    Parameters
    ----------
    weight_decay : λ.
    solver : "lbfgs", "adam" or "sgd".
    tol : L-BFGS stops when it expects J to fall by less than this share.
    epochs, batch_size, learning_rate, anneal, random_state : as for ``Autoencoder``.

    Attributes
    ----------
    coef_ : Wᵀ, one row a class, as in scikit-learn.
    intercept_ : b.
    classes_ : the labels, sorted.
    loss_curve_ : the mean of J over each epoch.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> train, test = ml.load_dataset("digits").split()
    >>> ml.SoftmaxRegression().fit(train.X, train.y).score(test.X, test.y) > 0.95
    True
    """

    def __init__(
        self,
        weight_decay: float = 1e-4,
        *,
        solver: str = "lbfgs",
        tol: float = 1e-7,
        epochs: int | None = None,
        batch_size: int = 256,
        learning_rate: float | None = None,
        anneal: bool = True,
        random_state: Any = None,
    ):
        self.weight_decay = weight_decay
        self.solver = solver
        self.tol = tol
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.anneal = anneal
        self.random_state = random_state

    def stages(self, n_rows: int) -> list[Stage]:
        stage = Stage(
            solver=self.solver,
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            anneal=self.anneal,
            weight_decay=self.weight_decay,
            tol=self.tol,
        )
        return [stage]

    @reproducible
    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, order="C")
        self.classes_, codes = encode_labels(rows, y)
        if (codes == UNLABELLED).any():
            rows, codes = rows[codes != UNLABELLED], codes[codes != UNLABELLED]
        d, c = rows.shape[1], len(self.classes_)
        net = Network([d, c], ["linear"], np.zeros((d + 1) * c, rows.dtype))
        self.coef_, self.intercept_ = net.W[0].T, net.b[0]
        self.loss_curve_: list[float] = []
        stage, curvature = self._stage(0, len(rows)), None
        if checked(stage()).solver == "lbfgs":
            curvature = inverse_curvature(rows, TYPICAL_CURVATURE, float(self.weight_decay))
        task = Task(rows, seeded(self.random_state), codes, cross_entropy)
        return descend(net, task, stage, self.loss_curve_, curvature)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_
