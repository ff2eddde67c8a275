"""Arguments to try an answer on. Every size and constant varies, so none can be hard-coded."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Case = tuple[Any, ...]
Cases = Callable[[np.random.Generator], Iterable[Case]]


def repeated(case: Callable[[np.random.Generator], Case], times: int = 6) -> Cases:
    """Several cases from ``case(rng)``, which draws one tuple of arguments."""
    return lambda rng: [case(rng) for _ in range(times)]


def sizes(rng: np.random.Generator, count: int) -> list[int]:
    """Small sizes that all differ, so that no axis can pass for another."""
    return (2 + rng.permutation(count + 5)[:count]).tolist()


def draw(rng: np.random.Generator, *shapes: str) -> Case:
    """An array for each shape: ``"nd"`` is n × d, and ``""`` is one number.

    Each letter gets a size of its own. Values lie in 0.05…0.95, or in −2…2 after a minus sign.
    """
    letters = sorted(set("".join(shapes)) - {"-"})
    size = dict(zip(letters, sizes(rng, len(letters)), strict=True))
    arrays: list[Any] = []
    for shape in shapes:
        low, high = (-2, 2) if shape.startswith("-") else (0.05, 0.95)
        axes = [size[axis] for axis in shape.lstrip("-")]
        arrays.append(rng.uniform(low, high, axes) if axes else rng.uniform(low, high))
    return tuple(arrays)


def random_arrays(*shapes: str) -> Cases:
    """Several cases from ``draw``."""
    return repeated(lambda rng: draw(rng, *shapes))
