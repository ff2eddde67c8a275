"""A claim, the experiment that can settle it, and what that experiment found."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import load_dataset
from mossae_lab.experiments.comparison import compare, listed_seeds
from mossae_lab.experiments.evidence import TIMES, in_words, jointly, weigh
from mossae_lab.experiments.method import Method
from mossae_lab.experiments.splits import folds, holdout

Source = str | os.PathLike
Sources = Source | Iterable[Source] | Mapping[str, Any]
BUDGET = 12


def load_sample(source: Any, n_images: int | None) -> Any:
    """The set, or a sample of it. A sample forgets the set's own split, so that seeds draw one."""
    data = load_dataset(source) if isinstance(source, Source) else source
    if not isinstance(data, Dataset) or n_images is None or n_images >= len(data):
        return data
    sample = data.sample(n_images)
    sample.is_test[:] = False
    return sample


@dataclass(frozen=True, eq=False)
class Experiment:
    """Methods, and the rules under which they meet. Several claims may rest on one.

    Parameters
    ----------
    methods, split : as for ``compare``
        ``split=folds`` tests every image in turn, and so decides more.
    name : str
    load : callable
        ``load(source, n_images)`` gives the data that ``split`` divides.
    dataset : str
        The data to use when none is named.
    own_data : bool
        Whether it makes sense only on ``dataset``.
    seeds : int
        How many seeds to use when none are named.
    options : dict
        Other arguments of ``compare``, such as ``labels_per_class``.
    exceptions : dict
        By a method's name, options for it alone.
    """

    methods: Mapping[str, Any]
    name: str = ""
    _: KW_ONLY
    split: Callable[[Any, int], Any] = holdout
    load: Callable[[Any, int | None], Any] = load_sample
    dataset: str = "digits"
    own_data: bool = False
    seeds: int = 10
    options: Mapping[str, Any] = field(default_factory=dict)
    exceptions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def run(
        self,
        datasets: Sources | None = None,
        seeds: int | Iterable[int] | None = None,
        n_images: int | None = None,
        only: Iterable[str] | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """``compare``'s table, for the methods in ``only`` or for all."""
        seeds = list(dict.fromkeys(listed_seeds(self.seeds if seeds is None else seeds)))
        if len(seeds) < 2:
            raise ValueError(f"An interval needs at least two seeds, but they are {seeds}.")
        methods = {name: self.methods[name] for name in only or self.methods}
        options |= self.options  # an experiment that is about untuned methods stays so
        apart = {name: methods.pop(name) for name in self.exceptions if name in methods}
        groups = [(methods, options)]
        groups += [({n: m}, {**options, **self.exceptions[n]}) for n, m in apart.items()]
        if not (sources := self.sources(datasets)):
            raise ValueError("No data is named. Give a name or a path, or None for the default.")
        tables = []
        for name, source in sources.items():
            data = self.load(source, n_images)
            tables += [
                compare(group, {name: data}, seeds, split=self.split, **own)
                for group, own in groups
                if group
            ]
        return pd.concat(tables, ignore_index=True)

    def sources(self, datasets: Sources | None) -> Mapping[str, Any]:
        """The sets that it will run on, by name."""
        datasets = self.dataset if datasets is None or self.own_data else datasets
        is_pair = isinstance(datasets, tuple) and not all(isinstance(s, Source) for s in datasets)
        if is_pair or isinstance(datasets, Dataset):
            return {"data": datasets}
        if isinstance(datasets, Mapping):
            return datasets
        return {str(s): s for s in ([datasets] if isinstance(datasets, Source) else datasets)}


class Claim:
    """A statement, and what would count as support for it.

    Parameters
    ----------
    statement : str
    experiment : Experiment, or a dict of methods
        A dict is tested by ``folds``: the seeds take five folds in turn.
    favoured, rivals : a name or a list of names
        Each favoured method is paired with each rival. By default, the first with all the others.
    measure : {"accuracy", "reduction_time", "classification_time", "total_time"}
    support : (least, most)
        The range in which every true difference must lie: by default, above zero. (-0.01, 0.01)
        claims a match to within one point. Times differ by log₂(the rival's / the method's).
    margin : float, optional
        A lead that is shown to be smaller than this either way is a tie. By default 2 points of
        accuracy, or a tenth of the time. Choose it before you see the results.
    name : str
        What ``mossae-lab reproduce`` calls it.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.svm import SVC
    >>> claim = Claim("An SVM beats naive Bayes.", {"SVM": SVC(), "Bayes": GaussianNB()})
    >>> claim.test("digits", seeds=range(5)).verdict
    'holds'
    """

    def __init__(
        self,
        statement: str,
        experiment: Experiment | Mapping[str, Any],
        favoured: str | Sequence[str] = (),
        rivals: str | Sequence[str] = (),
        *,
        measure: str = "accuracy",
        support: tuple[float, float] = (0, np.inf),
        margin: float | None = None,
        name: str = "",
    ):
        self.statement, self.measure, self.support, self.name = statement, measure, support, name
        self.margin = margin
        if isinstance(experiment, Mapping):
            experiment = Experiment(experiment, split=folds)
        self.experiment = experiment
        names = list(self.experiment.methods)
        self.favoured, self.rivals = (
            [n] if isinstance(n, str) else [*n] for n in (favoured, rivals)
        )
        self.favoured = self.favoured or [n for n in names if n not in self.rivals][:1]
        self.rivals = self.rivals or [n for n in names if n not in self.favoured]
        named = self.favoured + self.rivals
        if not (self.favoured and self.rivals) or len(set(named) & set(names)) < len(named):
            raise ValueError(
                f"The claim sets {self.favoured} against {self.rivals}. Each side needs methods "
                f"of its own, from {names}."
            )
        if measure not in ("accuracy", *TIMES):
            raise ValueError(f"measure is {measure!r}. Choose accuracy, {', '.join(TIMES)}.")
        if not support[0] < support[1]:
            raise ValueError(f"support is {support}. Give (least, most), such as (-0.01, 0.01).")
        if not self.is_timed and any(1 <= abs(end) < np.inf for end in support):
            raise ValueError(
                f"support is {support}. Give shares below 1: 0.01 is one point, np.inf no limit."
            )
        if margin is not None and not 0 <= margin < 1:
            raise ValueError(f"margin is {margin}. Give a share below 1: 0.02 is two points.")

    def __repr__(self) -> str:
        return f"Claim({self.statement!r})"

    @property
    def is_timed(self) -> bool:
        return self.measure in TIMES

    def test(
        self,
        datasets: Sources | None = None,
        seeds: int | Iterable[int] | None = None,
        n_images: int | None = None,
        **options: Any,
    ) -> "Finding":
        """Run the claim's methods on ``n_images`` of each set. ``options`` go to ``compare``."""
        self.check_budget(options.get("budget", BUDGET))
        options["alone"] = self.is_timed or options.get("alone", False)
        only = self.favoured + self.rivals
        return Finding(self, self.experiment.run(datasets, seeds, n_images, only, **options))

    def check_budget(self, budget: int | None) -> None:
        """Refuse a contest in which a rival has fewer settings to try than a favoured method."""
        budget = self.experiment.options.get("budget", budget)
        tries = {
            name: max(len(method.candidates(budget, 0)), 1) if isinstance(method, Method) else 1
            for name, method in self.experiment.methods.items()
        }
        most, least = (
            max(self.favoured, key=tries.__getitem__),
            min(self.rivals, key=tries.__getitem__),
        )
        if tries[most] > tries[least]:
            raise ValueError(
                f"{most} may try {tries[most]} settings, but its rival {least} only "
                f"{tries[least]}. Give it as large a grid, or tune nobody with a budget of 0."
            )


@dataclass(frozen=True, repr=False)
class Finding:
    """A claim and the rows of its comparison, from which the rest follows."""

    claim: Claim
    results: pd.DataFrame

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """Each pair's mean difference, interval and verdict, on each set."""
        pairs = list(product(self.claim.favoured, self.claim.rivals))
        return weigh(self.results, pairs, self.claim.measure, self.claim.support, self.claim.margin)

    @property
    def verdicts(self) -> dict[str, str]:
        """By data set. With several, the last is on their mean."""
        return self.evidence.groupby("dataset", sort=False).verdict.agg(jointly).to_dict()

    @property
    def verdict(self) -> str:
        return [*self.verdicts.values()][-1]

    @property
    def failures(self) -> list[str]:
        failed = self.results[self.results.error != ""]
        methods = failed.groupby(["dataset", "error"], sort=False).method.unique()
        return [
            f"{', '.join(names)} on {name}: {error}" for (name, error), names in methods.items()
        ]

    def __repr__(self) -> str:
        lines = [f"{self.verdict.capitalize()}: {self.claim.statement}"]
        for row in self.evidence.itertuples():
            numbers = (in_words(x, self.claim.measure) for x in (row.difference, row.low, row.high))
            pair = f"{row.dataset}, {row.method} against {row.rival}"
            lines.append("  {}: {} ({} to {}), {}".format(pair, *numbers, row.verdict))
        return "\n".join(lines + self.failures)
