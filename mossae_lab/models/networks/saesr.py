"""A sparse autoencoder and a softmax regression, whose outputs are the features."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths.activations import Activation, is_bounded, softmax
from mossae_lab.maths.losses import cross_entropy
from mossae_lab.maths.network import Layers, Network, forward
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.models.labels import encode_labels
from mossae_lab.models.networks.autoencoder import SparseAutoencoder
from mossae_lab.models.networks.input_range import Range, contrast_range, to_unit
from mossae_lab.models.networks.softmax import SoftmaxOutput
from mossae_lab.models.networks.stages import Stage, layer_stages
from mossae_lab.models.networks.tasks import Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, default_rate, descend
from mossae_lab.models.networks.user_functions import Penalty
from mossae_lab.parameters import PREFER_FLOAT32, require_count, require_flag, seeded
from mossae_lab.progress import progress


class SAESR(ClassNamePrefixFeaturesOutMixin, TransformerMixin, SoftmaxOutput):
    """p = softmax(σ(xW₁ + b₁) W₂ + b₂), where W₁ comes from a sparse autoencoder.

    ``transform`` gives p: two images are alike if the classifier is unsure about them in the same
    way. On its own training rows p is over-confident, so ``fit_transform``, which a ``Pipeline``
    calls, gives each row the output of a model that did not see its label. A row whose label is -1
    trains only the autoencoder. Parameters that are not listed are ``SparseAutoencoder``'s.

    Parameters
    ----------
    n_hidden : the number of hidden units.
    joint : whether the labels go on to train W₁ and W₂ together, after W₂ alone.
    sparsity_weight : β. None is 0.5, or 0.015 for "l1".
    weight_decay : λ of the L2 penalty, in every stage.
    cv : the number of folds in ``fit_transform``.
    epochs, learning_rate : for each stage. None chooses for each.
    input_range : the values that become 0 and 1. None scales the data to a total variance of 50.

    Attributes
    ----------
    autoencoder_ : the fitted ``SparseAutoencoder``, which has seen no label.
    coefs_, intercepts_ : [W₁, W₂], [b₁, b₂], for inputs scaled by ``autoencoder_.input_range_``.
    classes_ : the labels, sorted.
    loss_curve_ : the mean of J over each supervised epoch.

    References
    ----------
    Xu, Chen and Tian (2017), *Fast and efficient feature learning algorithm based on sparse
    autoencoder and Softmax regression*, Transducer and Microsystem Technologies 36(5).

    Examples
    --------
    >>> import mossae_lab as ml
    >>> train, test = ml.load_dataset("digits").split()
    >>> model = ml.SAESR(64, random_state=0).fit(train.X, train.y)
    >>> model.transform(test.X).shape[1], model.score(test.X, test.y) > 0.95
    (10, True)
    """

    def __init__(
        self,
        n_hidden: int = 128,
        *,
        joint: bool = True,
        cv: int = 3,
        activation: str | Activation = "sigmoid",
        penalty: str | Penalty | None = "auto",
        sparsity_target: float = 0.1,
        sparsity_weight: float | None = None,
        weight_decay: float = 1e-4,
        noise: float | BlockNoise = 0.25,
        epochs: int | None = None,
        batch_size: int = 128,
        learning_rate: float | None = None,
        solver: str = "sgd",
        input_range: Range | None = None,
        random_state: Any = None,
    ):
        self.n_hidden = n_hidden
        self.joint = joint
        self.cv = cv
        self.activation = activation
        self.penalty = penalty
        self.sparsity_target = sparsity_target
        self.sparsity_weight = sparsity_weight
        self.weight_decay = weight_decay
        self.noise = noise
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.solver = solver
        self.input_range = input_range
        self.random_state = random_state

    def stages(self, n_rows: int) -> list[Stage]:
        shared = Stage(
            solver=self.solver,
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
        )
        (layer,) = layer_stages(self, shared, [self.n_hidden], default_weight=0.5)
        autoencoder = layer._replace(name="Autoencoder")
        head = autoencoder._replace(name="Softmax", sparsity_weight=0.0, noise=0.0)
        joint = autoencoder._replace(name="Both together", sparsity_weight=0.0)
        return [autoencoder, head, joint]

    @reproducible
    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        require_count("cv", self.cv, least=2)
        require_flag("joint", self.joint)
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, order="C")
        rng, first = seeded(self.random_state), self.stages(len(rows))[0]
        self.classes_, codes = encode_labels(rows, y, semi_supervised=True)
        self.autoencoder_ = SparseAutoencoder(
            self.n_hidden,
            first.sparsity_target,
            first.sparsity_weight,
            first.weight_decay,
            first.epochs,
            first.batch_size,
            first.learning_rate,
            first.solver,
            activation=first.activation,
            penalty=first.penalty,
            noise=first.noise,
            decoder="linear",
            input_range=contrast_range(rows, 50) if self.input_range is None else self.input_range,
            random_state=int(rng.integers(2**31)),
        )
        for step in self.autoencoder_.fit_steps(rows):
            if step.number == 1:
                self._expose(self._with_new_head())
            yield step._replace(stage=first.name)
        net, known = self._expose(self._with_new_head()), codes != UNLABELLED
        self.loss_curve_: list[float] = []
        yield from self._supervised_steps(net, rows[known], codes[known], rng, self.loss_curve_)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The classifier's outputs, one column for each of ``classes_``."""
        return self.predict_proba(X)

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> np.ndarray:
        """Fit, and give out-of-fold outputs. A class's only labelled row keeps its own output."""
        outputs, rng = self.fit(X, y).predict_proba(X), seeded(self.random_state)
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, order="C", reset=False)
        codes = encode_labels(rows, y, semi_supervised=True)[1]
        known = codes != UNLABELLED
        folds = np.empty(len(codes), int)  # stratified: each class is spread over the folds
        folds[np.lexsort((rng.random(len(codes)), codes))] = np.arange(len(codes)) % self.cv
        folds[~known | (np.bincount(codes + 1)[codes + 1] == 1)] = -1
        for fold in progress(np.unique(folds[folds >= 0]), "Out-of-fold outputs", self.cv):
            net, seen, unseen = self._with_new_head(), known & (folds != fold), folds == fold
            for _ in self._supervised_steps(net, rows[seen], codes[seen], rng, []):
                pass
            outputs[unseen] = softmax(forward(net, self._scaled(rows[unseen]))[-1])
        return outputs

    def _with_new_head(self) -> Network:
        """A copy of the encoder, under a head of zeros."""
        W, b, c = self.autoencoder_.coefs_[0], self.autoencoder_.intercepts_[0], len(self.classes_)
        return Network.of([W, np.zeros((len(b), c))], [b, np.zeros(c)], self._activations())

    @reproducible
    def _supervised_steps(
        self, net: Network, X: np.ndarray, y: np.ndarray, rng: np.random.Generator, curve: list
    ) -> Iterator[Step]:
        x = self._scaled(X)
        h = forward(net, x)[1]
        head_scale = joint_scale = 1.0
        if self.solver == "sgd":  # cross-entropy curves far less than the autoencoder's loss does
            head_scale = 10.0
            for_head = head_scale * default_rate(h, "sgd") / default_rate(x, "sgd")
            joint_scale = min(20.0, for_head, 3 / _top_share(x))
            if not is_bounded(net.activations[0]):  # its slope is 1, where the sigmoid's is ¼
                joint_scale /= 4

        def stage(index: int, rate_scale: float) -> Callable[[], Stage]:
            return lambda: self.stages(len(x))[index]._replace(rate_scale=rate_scale)

        head = net.split(1)[1]
        yield from descend(head, Task(h, rng, y, cross_entropy), stage(1, head_scale), curve)
        if self.joint:
            yield from descend(net, Task(x, rng, y, cross_entropy), stage(2, joint_scale), curve)

    def _activations(self) -> list[str | Activation]:
        return [self.autoencoder_.activations_[0], "linear"]

    def _expose(self, net: Network) -> Network:
        self.coefs_, self.intercepts_ = net.W, net.b
        return net

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return to_unit(X, self.autoencoder_.input_range_)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        net = Layers(self.coefs_, self.intercepts_, self._activations())
        return forward(net, self._scaled(X))[-1].astype(X.dtype, copy=False)

    @property
    def _n_features_out(self) -> int:
        return len(self.classes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _top_share(x: np.ndarray) -> float:
    """The share of the variance along its strongest direction, where SGD overshoots first."""
    sample = x[:: len(x) // 100 + 1]
    variances = np.linalg.svdvals(sample - sample.mean(axis=0)) ** 2 + 1e-12
    return float(variances[0] / variances.sum())
