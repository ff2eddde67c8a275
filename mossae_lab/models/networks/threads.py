"""Training on two cores, with the same result on any number of them.

BLAS's own threads round differently for each count, speed up only the products, and stall when the
machine is busy. So training holds BLAS to one thread, and cuts a large step in two by itself. The
cut does not depend on the cores: without a second thread, the halves are taken in turn.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from joblib.parallel import BACKENDS, get_active_backend
from scipy import sparse

from mossae_lab.maths.losses import Evaluation, Loss
from mossae_lab.maths.network import Network
from mossae_lab.parallel import one_blas_thread

P = ParamSpec("P")
T = TypeVar("T")
LARGE = 30_000_000  # weights times rows, from which a step is worth cutting in two


def reproducible(fit_steps: Callable[P, Iterator[T]]) -> Callable[P, Iterator[T]]:
    """Hold BLAS to one thread as ``fit_steps`` starts and within each step, but not between."""

    def held(steps: Iterator[T]) -> Iterator[T]:
        while True:
            with one_blas_thread():
                step = next(steps, None)
            if step is None:
                return
            yield step

    @wraps(fit_steps)
    def start(*args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        with one_blas_thread():
            return held(fit_steps(*args, **kwargs))

    return start


def is_worth_cutting(net: Network, n_rows: int) -> bool:
    """Whether the step is large, and its caller has not already given each core a job of its own.

    Halves taken in turn cost a tenth more than the whole. ``compare`` and ``sweep`` are spared
    that: on any machine, they run each fit with joblib set to "sequential".
    """
    is_large = n_rows > 1 and net.theta.size * n_rows >= LARGE
    return is_large and not isinstance(get_active_backend()[0], BACKENDS["sequential"])


def second_thread() -> Executor | None:
    """A worker, if BLAS was allowed more than one thread. It ends when it is dropped."""
    with one_blas_thread() as threads:
        return ThreadPoolExecutor(1, "training") if threads > 1 else None


def begin(job: Callable[[], T], worker: Executor | None) -> Callable[[], T]:
    """A function that gives the job's result: the worker's, or else by running it, once."""
    return worker.submit(copy_context().run, job).result if worker else cache(job)


def in_halves(objective: partial, net: Network, joint: str, worker: Executor | None) -> Evaluation:
    """``objective(net)``, as the weighted mean of its values on each half of the rows.

    Each of its arrays has a row for each example. Its argument named ``joint``, such as a penalty
    on mean activations, is a function that must see all the rows, so the halves meet there.
    """
    given, n = objective.keywords, len(objective.keywords["x"])
    if not is_worth_cutting(net, n):
        return objective(net)
    halves, shares = (slice(n // 2), slice(n // 2, n)), (n // 2 / n, 1 - n // 2 / n)
    first_h: Future[np.ndarray] = Future()
    joint_term: Future[tuple[float, np.ndarray]] = Future()

    def meet(i: int, run_other: Callable | None, h: np.ndarray, *settings: Any) -> tuple:
        if i == 1:
            joint_term.set_result(given[joint](np.vstack([first_h.result(), h]), *settings))
        else:
            first_h.set_result(h)
        if run_other:  # with no worker, the second half runs here, in the middle of the first
            run_other()
        J, dJ_dh = joint_term.result()
        return J, (dJ_dh[halves[i]] if dJ_dh.ndim == 2 and len(dJ_dh) == n else dJ_dh) / shares[i]

    def evaluate(i: int, run_other: Callable | None = None) -> Evaluation:
        own: dict[str, Any] = {
            k: a[halves[i]] for k, a in given.items() if isinstance(a, np.ndarray)
        }
        if joint in given:
            own[joint] = partial(meet, i, run_other)
        if "lam" in given:  # weight decay does not depend on the rows, so one half has it all
            own["lam"] = given["lam"] / shares[0] if i == 0 else 0.0
        try:
            loss, gradient, a = objective(net, **own)
        except BaseException as error:  # the other half must not wait for ever
            if not (awaited := (first_h, joint_term)[i]).done():
                awaited.set_exception(error)
            raise
        gradient.theta *= shares[i]
        return Loss(*(shares[i] * part for part in loss)), gradient, a

    second = begin(partial(evaluate, 1), worker)
    loss, gradient, a = evaluate(0, None if worker else second)
    other_loss, other_gradient, other_a = second()
    gradient.theta += other_gradient.theta
    whole = [given["x"], *map(_stacked, zip(a[1:], other_a[1:], strict=True))]
    return Loss(*map(sum, zip(loss, other_loss, strict=True))), gradient, whole


def _stacked(parts: Sequence) -> Any:
    return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
