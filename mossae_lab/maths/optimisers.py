"""Ways downhill. A step function updates its running sums in place and returns Δ for θ ← θ − Δ."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def sgd_step(g: np.ndarray, velocity: np.ndarray, eta: float, momentum: float = 0.9) -> np.ndarray:
    """v ← μ v + g, and Δ = η v"""
    velocity *= momentum
    velocity += g
    return eta * velocity


def adam_step(
    g: np.ndarray,
    m: np.ndarray,
    v: np.ndarray,
    t: int,
    eta: float,
    b1: float = 0.9,
    b2: float = 0.99,
) -> np.ndarray:
    """Δ = η mean(g) / √mean(g²), with means that forget at rates b₁ and b₂ (Kingma and Ba, 2015).

    ``m`` and ``v`` are the discounted sums of g and g² over steps 1 … t. ``g`` becomes Δ.
    """
    m_weight, v_weight = (1 - b1**t) / (1 - b1), (1 - b2**t) / (1 - b2)
    m *= b1
    m += g
    v *= b2
    v += np.square(g, out=g)
    step = np.sqrt(v, out=g)
    step += 1e-8 * v_weight**0.5
    np.divide(m, step, out=step)
    step *= eta * v_weight**0.5 / m_weight
    return step


def rate_factor(t: int, total: int, anneal: bool) -> float:
    """The share of η at step t: a short climb, 1, then a straight fall over the second half."""
    return min(t / 5, 1.0, 2 * (total - t + 1) / total if anneal else 1.0)


def lbfgs_direction(
    g: np.ndarray,
    history: Sequence[tuple[np.ndarray, np.ndarray]],
    precondition: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """H⁻¹g, with the curvature H inferred from recent moves s and changes of gradient y."""
    q, alphas = g.copy(), []
    for s, y in reversed(history):
        alphas.append((s @ q) / (s @ y))
        q -= alphas[-1] * y
    q = precondition(q)
    if history:
        s, y = history[-1]
        q *= (s @ y) / (y @ precondition(y))
    for (s, y), alpha in zip(history, reversed(alphas), strict=True):
        q += (alpha - (y @ q) / (s @ y)) * s
    return q


def lbfgs(
    evaluate: Callable[[], tuple[float, np.ndarray, T]],
    theta: np.ndarray,
    precondition: Callable[[np.ndarray], np.ndarray],
    tolerance: float,
) -> Iterator[T]:
    """Move ``theta`` in place by L-BFGS (Nocedal, 1980), yielding at the start and at each move.

    ``evaluate()`` gives J, its gradient and the thing to yield, at the current ``theta``. The
    search ends when J is expected to fall by less than ``tolerance`` times itself.
    """
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=10)
    J, g, state = evaluate()
    while True:
        yield state
        start, direction = theta.copy(), lbfgs_direction(g, history, precondition)
        fall = float(g @ direction)
        if not fall > tolerance * J:
            return
        for length in 0.3 ** np.arange(20, dtype=theta.dtype):  # back off until J falls enough
            theta[:] = start - length * direction
            new_J, new_g, state = evaluate()
            if new_J < J - 1e-4 * float(length) * fall:
                break
        else:
            theta[:] = start
            return
        s, y = theta - start, new_g - g
        if s @ y > 0:
            history.append((s, y))
        else:  # J curves downwards here, so what was inferred no longer holds
            history.clear()
        J, g = new_J, new_g
