"""Lesson 10's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise


def _most_doubtful(P: np.ndarray) -> int:
    ranked = np.sort(P, axis=1)
    return (ranked[:, -1] - ranked[:, -2]).argmin()


def _balanced_accuracy(y: np.ndarray, predicted: np.ndarray) -> float:
    return np.mean([np.mean(predicted[y == c] == c) for c in np.unique(y)])


def _labels_needed(p: float, half_width: float) -> float:
    return np.ceil(1.96**2 * p * (1 - p) / half_width**2)


def _predictions(rng: np.random.Generator, n: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    y = (classes * rng.random(n) ** 3).astype(int)  # the last classes are small
    return y, np.where(rng.random(n) < 0.6, y, rng.integers(0, classes + 1, n))


most_doubtful = Exercise(
    _most_doubtful,
    lambda rng: [(rng.dirichlet(np.ones(3 + i % 4), 25 + i),) for i in range(8)],
    hints=[
        "`np.sort(P, axis=1)` puts each row's two largest probabilities last.",
        "Subtract those two columns, and use `argmin`.",
    ],
    mistakes={
        "That is the row with the widest margin, where the model is surest.": (
            lambda P: np.diff(np.sort(P)[:, -2:]).argmax()
        ),
        "That looks at the likeliest class alone. Subtract the runner-up.": (
            lambda P: P.max(axis=1).argmin()
        ),
        "That is the margin itself. Return its row's number.": (
            lambda P: np.diff(np.sort(P)[:, -2:]).min()
        ),
    },
    praise="Asking only for such rows is called margin sampling.",
)

labels_needed = Exercise(
    _labels_needed,
    lambda rng: [(0.8, 0.05), (0.5, 0.1), (0.95, 0.02), (0.7, 0.03)],
    hints=["Square both sides, and move $n$ to the left.", "`np.ceil` rounds up."],
    mistakes={
        "Round up: a part of an image cannot be labelled.": (
            lambda p, h: 1.96**2 * p * (1 - p) / h**2
        ),
        "Round up, not down, or the interval is a little too wide.": (
            lambda p, h: int(1.96**2 * p * (1 - p) / h**2)
        ),
        "The 1.96 is squared too.": lambda p, h: np.ceil(1.96 * p * (1 - p) / h**2),
        "The half-width is squared too.": lambda p, h: np.ceil(1.96**2 * p * (1 - p) / h),
    },
    praise="To know an accuracy near 80% within five points takes 246 labels.",
)

balanced_accuracy = Exercise(
    _balanced_accuracy,
    lambda rng: [_predictions(rng, n, classes) for n, classes in [(80, 3), (60, 2), (90, 5)]],
    hints=[
        "`predicted[y == c]` holds the predictions for the images that really are of class `c`.",
        "Find the share that is right for each `c` in `np.unique(y)`, and average the shares.",
    ],
    mistakes={
        "That is plain accuracy, in which a large class counts for more.": (
            lambda y, predicted: np.mean(y == predicted)
        ),
        "That groups the images by their prediction. Group them by their true class.": (
            lambda y, predicted: _balanced_accuracy(predicted, y)
        ),
    },
    praise="Always answering with the largest class now scores no better than chance.",
)
