"""The lessons' labs again, training on the functions of a "Build it"."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, takewhile
from typing import Any

import ipywidgets as w
import numpy as np

from mossae_lab.exercises.build import Build
from mossae_lab.exercises.checker import flatten
from mossae_lab.experiments.cotraining import Round, unequal_rows
from mossae_lab.experiments.splits import as_rows, holdout
from mossae_lab.labs.autoencoder import TrainingLab
from mossae_lab.labs.cotraining import CoTrainingLab
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.kernel_elm import BoundaryLab
from mossae_lab.labs.parts.live_model import LiveModelLab
from mossae_lab.labs.parts.panel import Pictures
from mossae_lab.labs.saesr import SoftmaxLab
from mossae_lab.labs.sparse import SparseLab
from mossae_lab.labs.stacked import StackLab
from mossae_lab.maths.losses import Evaluation, cross_entropy
from mossae_lab.maths.network import Network
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.networks.stages import Stage
from mossae_lab.models.networks.tasks import Objective, Task
from mossae_lab.models.networks.training import Step, descend
from mossae_lab.models.semi_supervised.retraining import retrainer
from mossae_lab.plots.kernels import plane, regions

# Given the package's gradient, the network and the batch's terms, write the learner's over it.
Overwrite = Callable[..., None]


class OwnTask(Task):
    """A task whose loss is measured by the package, and whose gradient is the learner's."""

    def __init__(self, overwrite: Overwrite, *arguments: Any):
        super().__init__(*arguments)
        self.overwrite = overwrite

    def batch(self, rows: np.ndarray | slice, stage: Stage) -> Objective:
        ours = super().batch(rows, stage)

        def objective(net: Network, **terms: Any) -> Evaluation:
            loss, gradient, a = ours.func(net, **terms)
            self.overwrite(gradient, net, **terms)
            return loss, gradient, a

        return partial(objective, **ours.keywords)


class OwnCodeLab(Lab):
    """A lab that calls the learner's functions, and says whose ran and how wrong they were."""

    unused = "The package's code is running."

    def __init__(self, own: Build, *arguments: Any, **keywords: Any):
        self.own = own
        self.calls: dict[str, tuple] = {}
        super().__init__(*arguments, **keywords)

    def call(self, name: str, *arguments: Any) -> Any:
        self.calls[name] = arguments
        return getattr(self.own, name)(*arguments)

    def status(self) -> str:
        if not self.calls:
            return self.unused
        said = self.own.whose(*self.calls)
        for name, arguments in self.calls.items():
            verdict = self.own.verdicts[name]
            if verdict.runs and not verdict.passed:
                got = flatten(getattr(self.own, name)(*arguments))
                true = flatten(verdict.exercise.solution(*arguments))
                gap = np.linalg.norm(got - true) / (np.linalg.norm(true) or 1)
                said.append(f"{name} is {gap:.0%} off the true result.")
        return " ".join(said)

    def as_code(self) -> str:
        return f"# With the package's functions in place of yours:\n{super().as_code()}"

    def own_steps(
        self, model: Any, net: Network, overwrite: Overwrite, X: np.ndarray, *target: Any
    ) -> Iterator[Step]:
        """The last stage of ``model``'s training, on ``net`` and by the learner's gradient."""
        task = OwnTask(overwrite, X, np.random.default_rng(self.seed), *target)
        return descend(net, task, lambda: model.stages(len(X))[-1], [])


def _adopt(model: Any) -> Network:
    """A network that holds an autoencoder's weights, which follow its training from now on."""
    net = Network.of(model.coefs_, model.intercepts_, model.activations_)
    model.coefs_, model.intercepts_ = net.W, net.b
    return net


def _write(gradient: Network, parts: Sequence, net: Network, lam: float) -> None:
    """Copy in the gradients of W₁, b₁, W₂ … and add weight decay's."""
    gradient.theta[:] = flatten(parts)
    for dJ_dW, W in zip(gradient.W, net.W, strict=True):
        dJ_dW += lam * W


class OwnAutoencoderLab(OwnCodeLab, LiveModelLab):
    """Controls in ``left_out`` ask for more than the learner's function covers."""

    left_out: str
    unused = "Untrained: press Play"

    def controls(self) -> dict[str, w.Widget]:
        return {k: widget for k, widget in super().controls().items() if k != self.left_out}

    def start(self) -> None:
        self.calls = {}
        super().start()
        self.run.steps = self.own_steps(self.model, _adopt(self.model), self.overwrite, self.X)

    def overwrite(self, gradient: Network, net: Network, **terms: Any) -> None:
        raise NotImplementedError


class OwnTrainingLab(OwnAutoencoderLab, TrainingLab):
    title = "Autoencoder, on your code"
    left_out = "activation"
    restart_on = ("n_hidden", "solver")  # type: ignore[assignment]
    presets = {name: p for name, p in TrainingLab.presets.items() if "activation" not in p}

    def parameters(self) -> dict[str, Any]:
        return LiveModelLab.parameters(self) | {"weight_decay": 0.0}

    def overwrite(self, gradient: Network, net: Network, **terms: Any) -> None:
        weights = chain(*zip(net.W, net.b, strict=True))
        _write(gradient, self.call("gradients", terms["x"], *weights), net, lam=0)


class OwnSparseLab(OwnAutoencoderLab, SparseLab):
    title = "Sparse autoencoder, on your code"
    left_out, live = "noise", ("sparsity_target", "sparsity_weight", "weight_decay")
    opening_steps = 200

    def overwrite(self, gradient: Network, net: Network, **terms: Any) -> None:
        weights = chain(*zip(net.W, net.b, strict=True))
        settings = terms["rho"], terms["beta"], terms["lam"]
        _write(gradient, self.call("gradients", terms["x"], *weights, *settings), net, lam=0)


class OwnStackLab(OwnCodeLab, StackLab):
    title = "Fine-tune a stack on your code"
    unused = "The package trains the three layers. Your code fine-tunes them: press Play."
    opening_steps, max_side = 1150, 14

    def start(self) -> None:
        self.calls = {}
        super().start()
        greedy = takewhile(lambda step: step.stage != "Fine-tuning", self.steps)
        self.steps = chain(greedy, self.fine_tuning())

    def fine_tuning(self) -> Iterator[Step]:
        def overwrite(gradient: Network, net: Network, **terms: Any) -> None:
            layers = list(zip(net.W, net.b, strict=True))
            _write(gradient, self.call("deep_gradients", terms["x"], layers), net, terms["lam"])

        yield from self.own_steps(self.model, _adopt(self.model), overwrite, self.train.X)


class OwnSoftmaxLab(OwnCodeLab, SoftmaxLab):
    title = "Softmax regression, on your code"
    unused = "Untrained: press Play"

    def start(self) -> None:
        def overwrite(gradient: Network, net: Network, **terms: Any) -> None:
            batch = terms["x"], terms["target"], net.W[0], net.b[0], terms["lam"]
            gradient.W[0][:] = self.call("gradient", *batch)  # the bias's stays the package's

        self.calls = {}
        super().start()
        for run, X in zip(self.runs, (self.few.X, self.points), strict=True):
            model, y = run.model, np.searchsorted(run.model.classes_, self.few.y)
            net = Network.of([model.coef_.T], [model.intercept_], ["linear"])
            model.coef_, model.intercept_ = net.W[0].T, net.b[0]
            run.steps = self.own_steps(model, net, overwrite, X, y, cross_entropy)


class OwnBoundaryLab(OwnCodeLab, BoundaryLab):
    title = "Shape the boundary, on your code"
    unused = "The plain ELM runs on the package's code. Choose a kernel to run yours."

    def draw(self) -> Iterator[Pictures]:
        for pictures in super().draw():
            if "plane" in pictures:
                self.calls = {}
                if isinstance(self.model, KernelELM):
                    pictures = {**pictures, "plane": self.own_regions(self.model)}
            yield pictures

    def own_regions(self, model: KernelELM) -> Any:
        def kernel(A: np.ndarray) -> np.ndarray:
            if model.kernel != "rbf":
                return model.kernel_(A, self.X)
            return np.asarray(self.call("gram_matrix", A, self.X, model.gamma_))

        T = (self.y[:, None] == model.classes_).astype(float)
        similarities = kernel(plane(2.2, 150))
        A = self.call("coefficients", kernel(self.X), T, self.values.C)
        return regions(similarities @ A, 2.2, self.X, self.y)


class OwnCoTrainingLab(OwnCodeLab, CoTrainingLab):
    title = "Co-training, with the paper's rule on your code"
    presets = {name: p for name, p in CoTrainingLab.presets.items() if "rule" not in p}

    def controls(self) -> dict[str, w.Widget]:
        controls = super().controls()
        controls["rule"].value = "paper"
        return controls

    @remembered
    def run(self, networks: bool, per_class: int, ratio: int, seed: int) -> tuple:
        rows, given, rounds, ceiling = super().run(networks, per_class, ratio, seed)
        X, _, columns = self.described(networks)
        kept = unequal_rows(self.sample.y, ratio, seed)
        unseen, answers = as_rows(*holdout((kept, self.sample.y[kept]), seed), images=False)[1]
        known, pool = np.flatnonzero(given >= 0), np.flatnonzero(given < 0)
        classes, y = np.unique(given[known], return_inverse=True)
        views = [X[rows[np.r_[known, pool]]][:, view] for view in columns]
        heads = [retrainer(KernelELM(C=100).fit(v[: len(y)], y), v, y) for v in views]
        labels, confidence = np.full(len(given), -1), np.zeros(len(given))
        own = [rounds["paper's rule"][0]]
        while len(own) <= 6 and (waiting := labels[pool] < 0).any():
            opinions = np.array([head.pool_probabilities()[waiting] for head in heads])
            labels[pool[waiting]] = self.call("pseudo_labels", opinions, 0.9)
            confidence[pool[waiting]] = opinions.mean(axis=0).max(axis=1)
            taught, vote = np.flatnonzero(labels[pool] >= 0), 0
            for head, view in zip(heads, columns, strict=True):
                head.retrain(taught, labels[pool[taught]])
                vote += head.model.predict_proba(X[unseen][:, view])
            accuracy = float(np.mean(classes[np.argmax(vote, axis=1)] == answers))
            own.append(Round(accuracy, np.append(classes, -1)[labels], confidence.copy()))
        return rows, given, rounds | {"paper's rule": own}, ceiling
