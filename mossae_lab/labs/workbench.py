"""Lesson 12: put a MOSSAE together, with the reader's own functions, and compare two runs."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import ipywidgets as w
import numpy as np
from IPython import get_ipython
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from mossae_lab.experiments.evidence import ERROR_RATE, in_words
from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Source
from mossae_lab.labs.parts.listing import variable_holding
from mossae_lab.labs.parts.own_functions import definition, own_functions
from mossae_lab.labs.parts.panel import Pictures
from mossae_lab.labs.parts.scoring import LabelledLab
from mossae_lab.maths.intervals import half_width, image_variance
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.networks.mossae import MOSSAE
from mossae_lab.models.networks.softmax import SoftmaxRegression
from mossae_lab.models.networks.training import Step
from mossae_lab.plots import charts, images, text
from mossae_lab.plots.results import code_map

BUILT_IN: dict[str, dict[str, Any]] = {
    "activation": {name: name for name in ("sigmoid", "tanh", "relu", "linear")},
    "penalty": {"auto": "auto", "none": None, "kl": "kl", "l1": "l1"},
}
SHAPES = {"16, 9, 4": (16, 9, 4), "64, 25, 9": (64, 25, 9), "144, 49, 25": (144, 49, 25)}
FUSED = {"1": (1,), "2": (2,), "3": (3,), "1+2": (1, 2), "1+2+3": (1, 2, 3)}
WEIGHTS = ("auto", 0.003, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
CLASSIFIERS = {
    "SVM": ("from sklearn.svm import SVC\n", "", SVC(C=10)),
    "kernel ELM": ("", "ml.", KernelELM()),
    "softmax": ("", "ml.", SoftmaxRegression(random_state=0)),
    "neighbour": (
        "from sklearn.neighbors import KNeighborsClassifier\n",
        "",
        KNeighborsClassifier(1),
    ),
}
SHORT_NAMES = {"layer_sizes": "units", "sparsity_weight": "β", "dataset": "data"}
STEPS_A_LAYER, BATCH_SIZE, TO_THE_END = 200, 64, 10_000
SLOTS = ("A", "B")


@dataclass(frozen=True)
class Run:
    """All that the lab shows of one model. ``right`` marks the test images, once it is trained."""

    settings: dict[str, str]
    losses: dict[int, float]
    filters: text.Html
    map: Any
    right: np.ndarray | None
    code: str


class Workbench(LabelledLab):
    title = "The workbench"
    panels = {
        "filters": "Now: filters",
        "filters_A": "A: filters",
        "filters_B": "B: filters",
        "loss": "Loss on unseen images",
        "map": "Now: map of codes",
        "map_A": "A: map of codes",
        "map_B": "B: map of codes",
        "runs": "Accuracy, and what differs",
    }
    grid, columns = "filters filters_A filters_B loss / map map_A map_B runs", "3fr 3fr 3fr 5fr"
    presets = {
        "No penalty": {"penalty": "none"},
        "ReLU and L1": {"activation": "relu", "penalty": "l1"},
        "Too much L1": {"activation": "relu", "penalty": "l1", "sparsity_weight": 10.0},
        "Deepest layer only": {"fuse": (3,)},
    }
    restart_on = ("layer_sizes", "activation", "penalty", "sparsity_weight", "noise")
    opening_steps, steps_per_frame = TO_THE_END, 10

    def __init__(
        self,
        dataset: Source | None = None,
        seed: int = 0,
        n_train: int = 1_000,
        namespace: dict[str, Any] | None = None,
    ):
        """The reader's functions are looked for in ``namespace``: by default, the notebook's."""
        self.shell = get_ipython()
        self.namespace = getattr(self.shell, "user_ns", {}) if namespace is None else namespace
        self.functions = self.available()
        self.pinned: dict[str, Run] = {}
        super().__init__(dataset, seed, n_train)
        if self.shell:
            self.shell.events.register("post_run_cell", self.look_for_functions)

    def available(self) -> dict[str, dict[str, Any]]:
        own = own_functions(self.namespace)
        return {k: BUILT_IN[k] | {f"my {name}": f for name, f in own[k].items()} for k in own}

    def look_for_functions(self, _: Any = None) -> None:
        """List new functions, and train again if the one in use has been rewritten."""
        before, found = self.functions, self.available()
        self.functions = {kind: before[kind] | found[kind] for kind in found}
        for kind, functions in self.functions.items():
            menu, chosen = self.widgets[kind], self.widgets[kind].value
            if len(functions) > len(before[kind]):
                with self.view.lock, menu.hold_sync():  # new options reset the choice
                    menu.options = [(name, name) for name in functions]
                    menu.value = chosen
            if functions[chosen] is not before[kind][chosen]:
                self.engine.submit(self.engine.restart, self.opening_steps, replaces="restart")

    def close(self) -> None:
        if self.shell and self.look_for_functions in self.shell.events.callbacks["post_run_cell"]:
            self.shell.events.unregister("post_run_cell", self.look_for_functions)
        super().close()

    def controls(self) -> dict[str, w.Widget]:
        return {
            "layer_sizes": slider("units", SHAPES, SHAPES["64, 25, 9"]),
            "activation": choice("activation", [*self.functions["activation"]], "sigmoid"),
            "penalty": choice("penalty", [*self.functions["penalty"]], "auto"),
            "sparsity_weight": slider("β  its weight", WEIGHTS, "auto"),
            "noise": slider("share of input hidden", (0.0, 0.15, 0.3, 0.5), 0.3),
            "fuse": slider("fused layers", FUSED, (1, 2)),
            "classifier": slider("classifier", [*CLASSIFIERS], "SVM"),
            **{f"pin_{slot}": w.Button(description=f"Pin as {slot}") for slot in SLOTS},
        }

    def prepare(self) -> None:
        super().prepare()
        self.probe = self.unseen.sample(300, self.seed)

    def start(self) -> None:
        chosen = {kind: getattr(self.values, kind) for kind in self.functions}
        self.parameters = {name: getattr(self.values, name) for name in self.restart_on}
        self.parameters |= {kind: self.functions[kind][name] for kind, name in chosen.items()}
        if self.values.sparsity_weight == "auto":
            del self.parameters["sparsity_weight"]
        self.own = {kind: name[3:] for kind, name in chosen.items() if name not in BUILT_IN[kind]}
        self.definitions = "".join(definition(n, self.parameters[k]) for k, n in self.own.items())
        epochs = math.ceil(STEPS_A_LAYER / math.ceil(len(self.train) / BATCH_SIZE))
        self.parameters |= {"epochs": epochs, "batch_size": BATCH_SIZE, "random_state": self.seed}
        self.model = MOSSAE(**self.parameters)
        self.steps = self.model.fit_steps(self.train.X)
        self.step, self.n_steps, self.is_trained = next(self.steps), 1, False
        self.losses = {1: -self.model.score(self.probe.X)}
        self.scored: dict[tuple, np.ndarray] = {}

    def training(self) -> Iterator[Step]:
        for step in self.steps:
            self.step, self.n_steps = step, self.n_steps + 1
            if step.number % 20 == 0:
                self.losses[self.n_steps] = -self.model.score(self.probe.X)
            yield step
        self.is_trained = True

    def pin(self, slot: str) -> Self:
        """Press "Pin as A" or "Pin as B"."""
        self.widgets[f"pin_{slot}"].click()
        return self.wait()

    def pin_A(self) -> None:
        self.keep("A")

    def pin_B(self) -> None:
        self.keep("B")

    def keep(self, slot: str) -> None:
        for _ in self.training():
            self.steps_taken += 1
        self.pinned[slot] = self.current()

    def current(self) -> Run:
        v, right = self.values, None
        if self.is_trained:
            codes = self.model.set_params(fuse=v.fuse).transform(self.probe.X)
            right = self.right_answers()
        else:
            codes = self.model.codes(self.probe.X)[-1]
        bare: dict = {"xaxis_visible": False, "yaxis_visible": False, "showlegend": False}
        points = code_map(codes, self.probe, "pca", margin=dict.fromkeys("lrtb", 2), **bare)
        settings = {name: _label(self.widgets[name], value) for name, value in vars(v).items()}
        return Run(
            settings | {"dataset": str(self.dataset)},
            dict(self.losses),
            images.sheet(self.as_images(self.model.coefs_[0].T[:16]), signed=True),
            points.update_traces(marker_size=4),
            right,
            self.code(),
        )

    def right_answers(self) -> np.ndarray:
        if (key := (self.values.fuse, self.values.classifier)) not in self.scored:
            classifier = clone(CLASSIFIERS[self.values.classifier][-1])
            classifier.fit(self.model.transform(self.known.X), self.known.y)
            predicted = classifier.predict(self.model.transform(self.unseen.X))
            self.scored[key] = predicted == self.unseen.y
        return self.scored[key]

    def draw(self) -> Pictures:
        self.now = self.current()
        runs = {"now": self.now} | dict(sorted(self.pinned.items()))
        pictures: dict = {"filters": self.now.filters, "map": self.now.map}
        for slot in SLOTS:
            run, empty = self.pinned.get(slot), f"Press “Pin as {slot}” to keep a run here."
            pictures[f"filters_{slot}"] = run.filters if run else empty
            pictures[f"map_{slot}"] = run.map if run else "–"
        curves = {name: ([*run.losses], [*run.losses.values()]) for name, run in runs.items()}
        chart = charts.lines(curves, "step", "", yaxis_rangemode="tozero", showlegend=True)
        return pictures | {"loss": chart, "runs": _differences(runs)}

    def status(self) -> str:
        if not self.is_trained:
            return f"{self.step.stage}: step {self.step.number} of {self.step.total}"
        a, b = map(self.pinned.get, SLOTS)
        if not (a and b):
            return "Pin this run, change one thing, and pin again"
        if a.settings["dataset"] != b.settings["dataset"]:
            return "A and B were tested on different images"
        assert a.right is not None and b.right is not None
        variance = image_variance(np.mean(a.right != b.right), len(a.right))
        lead, reach = b.right.mean() - a.right.mean(), half_width(0, np.inf, variance, ERROR_RATE)
        return (
            f"B − A: {in_words(lead, 'accuracy')} ± {100 * reach:.1f} points on {len(a.right):,} "
            "test images, from one seed"
        )

    def code(self) -> str:
        """A function, less its name, so that pasting it replaces none of the reader's own."""
        imports, prefix, classifier = CLASSIFIERS[self.values.classifier]
        data = f"ml.load_dataset({self.dataset!r})"
        if given := self.given_datasets.get(self.dataset or ""):
            data = variable_holding(given, "my_dataset")
        shown = {name: repr(value) for name, value in self.parameters.items()} | self.own
        shown["fuse"] = repr(self.values.fuse)
        arguments = "".join(f"    {name}={value},\n" for name, value in shown.items())
        body = (
            f"{imports}{self.definitions}"
            f"train, test = data.within({self.max_side}).split(seed={self.seed})\n"
            f"train = train.sample({self.n_train}, seed={self.seed})\n"
            f"{self.rows_code.format(self)}"
            f"model = ml.MOSSAE(\n{arguments}).fit(train.X)\n"
            f"classifier = {prefix}{classifier!r}.fit(model.transform(known.X), known.y)\n"
            "return classifier.score(model.transform(unseen.X), unseen.y)\n"
        )
        return f"(data={data}):\n{textwrap.indent(body, '    ')}"

    def as_code(self) -> str:
        runs = {slot: run.code for slot, run in sorted(self.pinned.items())} | {"now": self.code()}
        parts, first_with = ["import numpy as np\nimport mossae_lab as ml\n"], dict[str, str]()
        for name, code in runs.items():
            first = first_with.setdefault(code, name)
            parts.append(
                f"def run_{name}{code}" if first == name else f"run_{name} = run_{first}\n"
            )
        calls = "".join(f"print({name!r}, run_{name}())\n" for name in first_with.values())
        return "\n\n".join([*parts, calls])


def _label(control: w.Widget, value: Any) -> str:
    return next(label for label, option in control.options if option == value)


def _differences(runs: dict[str, Run]) -> text.Html:
    """Each run's accuracy, with the settings in which the runs differ."""
    names = [n for n in runs["now"].settings if len({r.settings[n] for r in runs.values()}) > 1]
    lines = []
    for slot, run in runs.items():
        accuracy = "training…" if run.right is None else f"{run.right.mean():.1%}"
        settings = ", ".join(f"{SHORT_NAMES.get(n, n)}: {run.settings[n]}" for n in names)
        lines.append(f"<div><b>{slot}: {accuracy}</b></div>{text.note(settings).markup}")
    return text.Html("".join(lines))
