"""Three ways to make a method beat its own twin. Both are one ELM, with other random weights."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from mossae_lab.data.dataset import Dataset
from mossae_lab.models.elm.elm import ELMClassifier
from mossae_lab.progress import progress

TWINS = ("ours", "rival")


def twin_attempts(data: Dataset, sizes: Sequence[int], seeds: Sequence[int]) -> pd.DataFrame:
    """On each seed's split, each twin has one attempt for each hidden layer's size.

    A twentieth of the images test, and a tenth of the rest validate. The rows suit ``weigh``.
    """
    rows, tested = [], set()
    for seed in progress(seeds, "Training twins", len(seeds)):
        rest, test = data.split(0.05, seed=seed)
        train, validation = rest.split(0.1, seed=seed)
        validation = validation if len(validation) else train
        tested |= set(test.names)
        draws = np.random.default_rng(seed)
        for (attempt, size), twin in product(enumerate(sizes), TWINS):
            model = ELMClassifier(size, C=1, random_state=int(draws.integers(2**31)))
            wrong = model.fit(train.X, train.y).predict(test.X) != test.y
            rows.append(
                {"method": twin, "seed": seed, "attempt": attempt, "accuracy": 1 - wrong.mean()}
                | {"validation_accuracy": np.mean(model.predict(validation.X) == validation.y)}
                | {"mistakes": np.flatnonzero(wrong), "n_train": len(train), "n_test": len(test)}
            )
    return pd.DataFrame(rows).assign(dataset="twins", n_tested=len(tested))


def best(attempts: pd.DataFrame, twin: str, tries: int, judged_by: str) -> pd.DataFrame:
    """For each seed, the best of a twin's first ``tries`` attempts."""
    allowed = attempts[(attempts.method == twin) & (attempts.attempt < tries)]
    return allowed.loc[allowed.groupby("seed")[judged_by].idxmax()]


def leads(results: pd.DataFrame) -> pd.Series:
    """By seed, how far ours is ahead."""
    accuracy = results.pivot(index="seed", columns="method", values="accuracy")
    return accuracy.ours - accuracy.rival
