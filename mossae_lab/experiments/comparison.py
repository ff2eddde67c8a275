"""Methods against each other, over data sets and seeds."""

import json
import os
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from mossae_lab.data.loading import load_dataset
from mossae_lab.data.splitting import row_hashes
from mossae_lab.data.writing import replacing
from mossae_lab.experiments.fingerprint import SOURCE, fingerprint, pickled_with_code
from mossae_lab.experiments.method import Candidate, Method, as_method, score, shown, tune
from mossae_lab.experiments.splits import (
    Data,
    Rows,
    as_rows,
    count_training_rows,
    folds,
    holdout,
    keep_labels,
    validation_splits,
)
from mossae_lab.folders import cache_folder
from mossae_lab.models.labels import encode_labels
from mossae_lab.parameters import require_count, require_flag
from mossae_lab.progress import progress, quietly

COLUMNS = [
    *("dataset", "method", "seed", "accuracy", "dimension", "reduction_time"),
    *("classification_time", "n_train", "n_labelled", "n_test", "settings", "n_settings"),
    *("validation_accuracy", "error", "mistakes", "n_tested"),
]


@dataclass(frozen=True)
class Trial:
    """All that one row depends on, and so all that goes into its name in the cache."""

    method: Method
    train: Rows
    test: Rows
    seed: int
    budget: int | None
    validations: int
    tuning_rows: int | None

    def run(self) -> dict[str, Any]:
        candidates = self.method.candidates(self.budget, self.seed)
        chosen: Candidate = candidates[0] if len(candidates) == 1 else ({}, {})
        search = {"n_settings": 1}
        if len(candidates) > 1 and (
            splits := validation_splits(self.train, self.validations, self.tuning_rows, self.seed)
        ):
            chosen, search = tune(self.method, candidates, splits, self.seed)
        settings = ", ".join(f"{name}={shown(v)}" for part in chosen for name, v in part.items())
        measured = score(self.method, chosen, self.train, self.test, self.seed)
        return measured | search | {"settings": settings}


def compare(
    methods: Mapping[str, Any],
    datasets: str | os.PathLike | Iterable[str | os.PathLike] | Mapping[str, Any],
    seeds: int | Iterable[int] = (0, 1, 2),
    *,
    split: Callable[[Any, int], tuple[Data, Data]] = holdout,
    labels_per_class: int | None = None,
    budget: int | None = 12,
    validations: int = 1,
    tuning_rows: int | None = 2_000,
    n_jobs: int | None = None,
    alone: bool = False,
    cache: bool = True,
) -> pd.DataFrame:
    """Tune, fit and score every method on every data set with every seed.

    Parameters
    ----------
    methods : dict
        Names, each with a ``Method``, or with a classifier or pipeline that needs no tuning.
        A pipeline's earlier steps count as its features.
    datasets : name or path, a list of them, or dict
        In a dict, a value may also be a ``Dataset`` or a pair ``(X, y)``.
    seeds : iterable of int, or how many
        A seed fixes the split and each ``random_state`` that is None. Rows that share a data set
        and a seed are paired: their methods saw the same images.
    split : callable
        ``split(data, seed)`` gives ``(train, test)``, each a ``Dataset`` or a pair ``(X, y)``.
        ``folds`` tests every image in turn.
        For other sizes use ``functools.partial(holdout, n_train=1000)`` and the like.
    labels_per_class : int, optional
        Hide the other training labels. Validation too has only these.
    budget : int or None
        The most settings that a method may try. With 0, or with one label a class, each
        estimator runs as it was given.
    validations : int
        How many times a quarter of the training rows is held out to judge the settings.
    tuning_rows : int or None
        Tuning uses at most this many of the training rows. The final fit uses them all.
    n_jobs : int, optional
        Rows to work on at once, on the back end that ``joblib.parallel_config`` sets. Each has
        one thread, so that its result does not depend on where it ran.
    alone : bool
        For timings: work on one row at a time, and redo cached rows that ran beside others.
    cache : bool
        Keep each finished row, under a digest of its data, settings and code.

    Returns
    -------
    DataFrame
        A row for each data set, seed and method. Times are processor seconds of the final fit
        and of its use on the test rows. A method that fails has NaN results and an ``error``.
        ``mistakes`` lists the places, among the labelled test rows, of the wrong answers, and
        ``n_tested`` counts the different images that all the seeds tested on.

    Examples
    --------
    >>> from sklearn.decomposition import PCA
    >>> from sklearn.svm import SVC
    >>> pca = Method(SVC(), PCA(), {"C": [1, 10]}, {"n_components": [2, 20]})
    >>> table = compare({"pixels": SVC(), "PCA": pca}, "digits", seeds=[0])
    >>> table[["method", "dimension", "n_settings"]].values.tolist()
    [['pixels', 64, 1], ['PCA', 20, 4]]
    """
    if not isinstance(methods, Mapping):
        raise TypeError(f"methods is a {type(methods).__name__}. Name each: {{'SVM': SVC()}}.")
    if (budget or 0) < 0 or validations < 1:
        raise ValueError(f"{budget=} must be at least 0, and {validations=} at least 1.")
    lineup = {name: m if isinstance(m, Method) else as_method(m) for name, m in methods.items()}
    sets, seeds = _loaded(datasets), listed_seeds(seeds)
    for name, flag in {"alone": alone, "cache": cache}.items():
        require_flag(name, flag)
    uses_unlabelled = labels_per_class is not None or any(m.unlabelled for m in lineup.values())
    for data in sets.values():
        if getattr(split, "func", split) in (holdout, folds) and isinstance(data, tuple):
            encode_labels(*data, semi_supervised=uses_unlabelled)  # −1, 0 and 1 may be refused

    def trials() -> Iterator[tuple[dict[str, Any], Trial]]:
        """Made afresh for each pass, so that only one split is in memory."""
        for dataset, data in sets.items():
            for seed in seeds:
                parts = split(data, seed)
                for name, method in lineup.items():
                    train, test = as_rows(*parts, method.images)
                    row = {"dataset": dataset, "method": name, "seed": seed, "error": ""}
                    row |= {"n_train": count_training_rows(train, test), "n_test": len(test.y)}
                    train = keep_labels(train, labels_per_class, seed)
                    row["n_labelled"] = int((train.y >= 0).sum())
                    yield row, Trial(method, train, test, seed, budget, validations, tuning_rows)

    rows, files, tested = [], [], defaultdict(set)
    for row, trial in trials():
        tested[row["dataset"], row["method"]].update(row_hashes(trial.test.X))
        files.append(_cache_file(trial) if cache else None)
        rows.append(row | _recall(files[-1], alone))
    for row in rows:
        row["n_tested"] = len(tested[row["dataset"], row["method"]])
    missing = {i for i, row in enumerate(rows) if "accuracy" not in row}
    if missing:
        n_jobs = 1 if alone else joblib.effective_n_jobs(n_jobs)
        jobs = (
            joblib.delayed(_run)(i, trial if n_jobs == 1 else _for_worker(trial))
            for i, (_, trial) in enumerate(trials())
            if i in missing
        )
        streams = joblib.parallel.get_active_backend()[0].supports_return_generator
        parallel = joblib.Parallel(
            n_jobs,
            backend="sequential" if n_jobs == 1 else None,
            return_as="generator_unordered" if streams else "list",
            batch_size=1,
        )
        with threadpool_limits(1):  # here too, or threads would lift each other's limit
            for i, source, result in progress(parallel(jobs), "Comparing", len(missing)):
                rows[i] |= result
                if (file := files[i]) and source == SOURCE and "error" not in result:
                    _remember(file, result | {"alone": n_jobs == 1})
    return pd.DataFrame(rows, columns=COLUMNS)


def listed_seeds(seeds: int | Iterable[int]) -> list[int]:
    """The seeds themselves. A count stands for 0, 1, 2 and so on."""
    if not isinstance(seeds, Iterable):
        require_count("seeds", seeds)
        seeds = range(seeds)
    return [int(seed) for seed in seeds]


def _loaded(datasets: Any) -> dict[str, Any]:
    if isinstance(datasets, str | os.PathLike):
        datasets = [datasets]
    if not isinstance(datasets, Mapping):
        names = list(datasets) if isinstance(datasets, Iterable) else [datasets]
        if not all(isinstance(name, str | os.PathLike) for name in names):
            raise TypeError("Data that is already loaded needs a name: datasets={'mine': data}.")
        datasets = {str(name): name for name in names}
    return {
        name: load_dataset(data) if isinstance(data, str | os.PathLike) else data
        for name, data in datasets.items()
    }


def _cache_file(trial: Trial) -> Path | None:
    """Where its row is kept. A method that cannot be pickled has no name, and is not cached."""
    try:
        return cache_folder("comparisons") / f"{fingerprint(trial)}.json"
    except (TypeError, pickle.PicklingError):
        return None


def _for_worker(trial: Trial) -> Trial | bytes:
    try:
        return pickled_with_code(trial)
    except (TypeError, pickle.PicklingError):  # the worker imports the user's module itself
        return trial


def _run(i: int, trial: Trial | bytes) -> tuple[int, str, dict[str, Any]]:
    """The row's number; the digest of the package that ran it, here or far away; its result."""
    try:
        ready = pickle.loads(trial) if isinstance(trial, bytes) else trial
        with threadpool_limits(1), joblib.parallel_config("sequential"), quietly():
            return i, SOURCE, ready.run()
    except Exception as error:
        return i, SOURCE, {"error": f"{type(error).__name__}: {error}"}


def _recall(file: Path | None, alone: bool) -> dict[str, Any]:
    if file is None:
        return {}
    try:
        result = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return result if result["alone"] or not alone else {}


def _remember(file: Path, result: dict[str, Any]) -> None:
    with replacing(file) as new:
        new.write_text(json.dumps(result))
