"""Lesson 11's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _standard_error(ours: Array, theirs: Array, n_train: int, n_test: int) -> float:
    d = ours - theirs
    return np.sqrt((1 / len(d) + n_test / n_train) * d.var(ddof=1))


def _judge(low: float, high: float, least: float, most: float) -> int:
    if least < low and high < most:
        return 1
    return -1 if high < least or most < low else 0


def _honest_score(validation: Array, test: Array) -> float:
    chosen = validation.argmax(axis=1)
    return test[np.arange(len(test)), chosen].mean()


standard_error = Exercise(
    _standard_error,
    lambda rng: [(*rng.uniform(0.8, 1, (2, J)), *sizes) for J, sizes in [(5, (9, 3)), (8, (5, 5))]],
    hints=["Subtract first: `d = ours - theirs`.", "s² is `d.var(ddof=1)`."],
    mistakes={
        "That is for independent splits. These overlap: add n_test / n_train to 1/J.": (
            lambda a, b, n_train, n_test: _standard_error(a, b, n_train, 0)
        ),
        "That is the variance. The standard error is its square root.": (
            lambda a, b, n, m: _standard_error(a, b, n, m) ** 2
        ),
        "s² divides by J − 1, not J: use `ddof=1`.": (
            lambda a, b, n, m: _standard_error(a, b, n, m) * np.sqrt(1 - 1 / len(a))
        ),
        "The ratio is upside down: it is n_test / n_train.": (
            lambda a, b, n_train, n_test: _standard_error(a, b, n_test, n_train)
        ),
        "You have lost the pairing. Take the variance of the differences.": (
            lambda a, b, n, m: np.sqrt((1 / len(a) + m / n) * (a.var(ddof=1) + b.var(ddof=1)))
        ),
    },
)

judge = Exercise(
    _judge,
    lambda rng: [
        (low, high, *support)
        for support in [(0, np.inf), (-2, 2), (0.75, 3.5)]
        for low, high in [(0.5, 1), (-1, 1.5), (-3, 1), (-4, -3), (3, 4), (1, 4), (-3, 4)]
    ],
    hints=["It holds if both ends lie between `least` and `most`.", "There are two ways to miss."],
    mistakes={
        "An interval that is partly outside the range does not contradict the claim: return 0.": (
            lambda low, high, least, most: _judge(low, high, least, most) or -1
        ),
        "You judge the middle of the interval. Both of its ends count.": (
            lambda low, high, least, most: 1 if least < (low + high) / 2 < most else -1
        ),
        "Right for “better than”, but a claim of a match has an upper limit too: use `most`.": (
            lambda low, high, least, most: _judge(low, high, least, np.inf)
        ),
    },
)

honest_score = Exercise(
    _honest_score,
    lambda rng: [tuple(rng.uniform(0.7, 1, (2, *shape))) for shape in [(5, 4), (3, 6)]],
    hints=["`validation.argmax(axis=1)` is each split's choice.", "Look those up in `test`."],
    mistakes={
        "You chose by the test scores. That is the leak: choose by validation.": (
            lambda validation, test: test.max(axis=1).mean()
        ),
        "The winner's validation score is too kind, as it won by it. Report its test score.": (
            lambda validation, test: validation.max(axis=1).mean()
        ),
        "Each split chooses for itself: one split's validation images are another's test images.": (
            lambda validation, test: test[:, validation.mean(axis=0).argmax()].mean()
        ),
    },
)
