"""Labs that score methods on labelled images, among them a race through ``compare``."""

import time
from collections.abc import Iterator
from typing import ClassVar

import ipywidgets as w
import pandas as pd

from mossae_lab.experiments.comparison import compare
from mossae_lab.experiments.method import Method
from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Lab
from mossae_lab.labs.parts.panel import Pictures
from mossae_lab.plots import comparisons
from mossae_lab.progress import progress, quietly

TIMES = {
    "both steps": "total_time",
    "making features": "reduction_time",
    "the SVM": "classification_time",
}
NEEDS_LABELS = (
    "This lab needs two classes with two or more labelled images each. Pick other data, or label "
    "some of yours in lesson 10."
)


class LabelledLab(Lab):
    """``known`` and ``unseen`` are the labelled training rows and at most 1,000 test rows."""

    def check_data(self) -> str:
        if len(set(self.train.y) - {-1}) > 1 and (self.test.y >= 0).any():
            return ""
        return NEEDS_LABELS

    def prepare(self) -> None:
        self.known = self.train[self.train.y >= 0]
        self.unseen = self.test[self.test.y >= 0].sample(1000, self.seed)

    def sizes(self, n_labels: int) -> str:
        """How many images really teach and test, whatever a control asks for."""
        n_labels = min(n_labels, len(self.known))
        return f"{n_labels:,} labelled images teach, and {len(self.unseen):,} others test"

    rows_code = (
        "known = train[train.y >= 0]\nunseen = test[test.y >= 0].sample(1000, seed={0.seed})\n"
    )


def _given(parts: tuple, seed: int) -> tuple:
    return parts


class RaceLab(LabelledLab):
    """Untuned methods on one split. Finished rows come from the comparison's cache."""

    lineup_code: ClassVar[str]

    def lineups(self) -> list[dict[str, Method]]:
        raise NotImplementedError

    def controls(self) -> dict[str, w.Widget]:
        return {
            "n": slider("training images", (30, 100, 300, 1000), 1000),
            "time": choice("time of", TIMES, "total_time"),
        }

    def prepare(self) -> None:
        super().prepare()
        self.methods = self.lineups()
        self.results: dict[tuple[int, int, str], pd.DataFrame] = {}

    def draw(self) -> Iterator[Pictures]:
        """Results appear as they come in. The first method is the slowest, so it runs last."""
        n, names, shown = min(self.values.n, len(self.known)), list(self.methods[0]), 0.0
        parts = {"": (self.known.sample(n, self.seed), self.unseen)}
        trials = [(n, i, name) for name in names[1:] + names[:1] for i in range(len(self.methods))]
        for done, trial in enumerate(progress(trials, "Comparing", len(trials)), 1):
            if is_new := trial not in self.results:
                _, i, name = trial
                method = {name: self.methods[i][name]}
                with quietly():
                    self.results[trial] = compare(
                        method, parts, [self.seed], split=_given, budget=0
                    )
            if done == len(trials) or (is_new and time.monotonic() > shown + 0.4):
                table = pd.concat(
                    [self.results[trial] for trial in trials[:done]], ignore_index=True
                )
                self.table = table.assign(
                    method=pd.Categorical(table.method, names),  # which fixes their colours
                    total_time=table.reduction_time + table.classification_time,
                )
                yield self.pictures()
                shown = time.monotonic()

    def pictures(self) -> Pictures:
        raise NotImplementedError

    def against_time(self, table: pd.DataFrame) -> Pictures:
        return {"time": comparisons.accuracy_against(table, self.values.time, "processor seconds")}

    def status(self) -> str:
        failed = ", ".join(self.table.method[self.table.error != ""].unique())
        said = f"{self.sizes(self.values.n)}: one split, no tuning"
        return f"{said} · failed on this data: {failed}" if failed else said

    def code(self) -> str:
        return (
            f"from mossae_lab.experiments import lineups\n\n{self.rows_code.format(self)}"
            f"parts = {{'mine': (known.sample({self.values.n}, seed={self.seed}), unseen)}}\n"
            f"for methods in {self.lineup_code}:\n"
            f"    results = ml.compare(methods, parts, [{self.seed}], "
            "split=lambda parts, seed: parts, budget=0)\n    print(results)\n"
        )
