"""Passes a learner's function, or says what is wrong with it."""

import ast
import copy
import inspect
import linecache
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from mossae_lab.exercises.cases import Case, Cases, random_arrays
from mossae_lab.maths.gradient_check import diagnose

Function = Callable[..., Any]
Status = Literal["passed", "wrong", "unattempted"]
HEADINGS = {"passed": "✓ Correct.", "wrong": "✗ Not yet.", "unattempted": "○ Not attempted."}
WAITING = "Write your answer in the cell above and run it again."
ROUNDING = 1e-13  # a result that should be zero may come out as large as this


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a check found. In a notebook, the hints and the solution lie folded beneath it.

    ``runs`` says whether the answer, right or wrong, gave finite numbers of the right shape.
    """

    status: Status
    message: str
    exercise: "Exercise"
    runs: bool = False

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __repr__(self) -> str:
        return f"{HEADINGS[self.status]} {self.message}"

    def _repr_markdown_(self) -> str:
        hints = () if self.passed else self.exercise.hints
        folded = {f"Hint {number}": hint for number, hint in enumerate(hints, 1)}
        folded["A solution"] = f"```python\n{self.exercise.solution_code}\n```"
        return f"**{HEADINGS[self.status]}** {self.message}\n\n" + "\n".join(
            f"<details><summary>{name}</summary>\n\n{text}\n\n</details>"
            for name, text in folded.items()
        )


@dataclass(frozen=True)
class Exercise:
    """A function for the learner to write, which is checked against a solution.

    Parameters
    ----------
    solution : a right answer. It returns a number, an array, or a tuple or list of those.
    cases : the arguments to try. Give their shapes, as in ``["nd", "-dk", ""]``: each letter is a
        size that changes from case to case, ``""`` is one number, and values lie in 0.05…0.95, or
        in −2…2 after a minus sign. Or give a function of a random generator that returns tuples.
    hints : shown one by one, on request.
    mistakes : each diagnosis, with a function that makes that mistake. Wrong shapes, signs and
        constant factors are diagnosed without being listed.
    praise : what a right answer is told.
    tolerance : the relative error that still passes. So does any error below 1e-13.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> def centre(X):
    ...     return X - X.mean(axis=0)
    >>> exercise = ml.Exercise(centre, ["nd"])
    >>> exercise.check(lambda X: X.mean(axis=0) - X)
    ✗ Not yet. Your result has the wrong sign.
    """

    solution: Function
    cases: Cases | Sequence[str]
    hints: Sequence[str] = ()
    mistakes: Mapping[str, Function] = field(default_factory=dict)
    praise: str = ""
    tolerance: float = 1e-5

    def __post_init__(self) -> None:
        for name in ("cases", "hints"):
            if isinstance(text := getattr(self, name), str):
                object.__setattr__(self, name, [text])
        shapes = self.cases
        if not (callable(shapes) or (isinstance(shapes, Sequence) and all(map(_is_shape, shapes)))):
            raise ValueError(
                f"cases is {shapes!r}, but needs a string for each argument, with one letter for "
                'each axis: ["nd", "d"] is a matrix and a vector. For fixed sizes or values, give '
                "a function, as in cases=lambda rng: [(rng.random((5, 3)),)]."
            )

    @property
    def solution_code(self) -> str:
        """The solution as a learner would write it: its first line has no types or underscore."""
        return _code_of(self.solution)

    def arguments(self) -> list[Case]:
        """The tuples of arguments that an answer is tried on. They are the same at every check."""
        cases = self.cases if callable(self.cases) else random_arrays(*self.cases)
        drawn = list(cases(np.random.default_rng(0)))
        if not drawn or not all(isinstance(case, tuple | list) for case in drawn):
            raise ValueError("cases(rng) must give one or more tuples of arguments, as in [(X,)].")
        return drawn

    def check(self, answer: Function) -> Verdict:
        """Try ``answer`` on the cases. Its errors are reported, so Run All reaches the end."""
        cases = self.arguments()
        expected = [self.solution(*arguments) for arguments in copy.deepcopy(cases)]
        given = copy.deepcopy(cases)
        results, error = _attempt(answer, given)
        if isinstance(error, NotImplementedError):
            return Verdict("unattempted", WAITING, self)
        if not error and all(result is None or result is ... for result in results):
            return Verdict("unattempted", f"Your function returns nothing. {WAITING}", self)

        runs = not error and _alike(results, expected, _same_shape)
        fault = ""
        if not self._agree(results, expected[: len(results)]):
            fault = self._known_mistake(results, expected, cases)
        if error:
            fault = fault or _quoted(error)
        elif not self._agree(results, expected):
            fault = fault or self._describe(results, expected)
        elif not self._agree(_arrays_in(given), _arrays_in(cases)):
            fault = "The result is right, but your function changes its arguments."
        return Verdict("wrong" if fault else "passed", fault or self.praise, self, runs)

    def _agree(self, got: Any, want: Any) -> bool:
        return _alike(got, want, lambda a, b: self._difference(a, b) is None)

    def _difference(self, got: np.ndarray, want: np.ndarray) -> str | None:
        size = np.abs(want[np.isfinite(want)]).max(initial=0)
        # Small values get a small margin, and a large entry does not excuse errors in the others.
        margin = 1e-2 * self.tolerance * min(size, 1) + ROUNDING * max(size, 1)
        if got.shape == want.shape and (np.iscomplexobj(got) or np.iscomplexobj(want)):
            got, want = np.stack([got.real, got.imag]), np.stack([want.real, want.imag])
        return diagnose(got, want, self.tolerance, margin)

    def _constant_factor(self, results: list[Any], expected: list[Any]) -> str | None:
        """Words such as "is twice the true one", if one factor explains every case."""
        if not _alike(results, expected, _same_shape):
            return None
        got, want = flatten(results), flatten(expected)
        factor = np.vdot(got, want).real / (np.vdot(want, want).real or 1)
        return self._difference(got, want) if factor and self._agree(got, factor * want) else None

    def _known_mistake(self, results: list[Any], expected: list[Any], cases: list[Case]) -> str:
        """The diagnosis of a listed mistake that gives these results, or a multiple of them."""
        mistaken = {
            diagnosis: _attempt(mistake, copy.deepcopy(cases[: len(results)]))[0]
            for diagnosis, mistake in self.mistakes.items()
        }
        for diagnosis, theirs in mistaken.items():
            if self._agree(results, theirs):
                return diagnosis
        if len(results) == len(cases) > 1 and not self._constant_factor(results, expected):
            for diagnosis, theirs in mistaken.items():
                if factor := self._constant_factor(results, theirs):
                    return f"{diagnosis} Apart from that, your result {factor}."
        return ""

    def _describe(self, results: list[Any], expected: list[Any], what: str = "Your result") -> str:
        """Say how the results differ, when no known mistake explains them."""
        got, want = next(p for p in zip(results, expected, strict=True) if not self._agree(*p))
        if isinstance(want, tuple) or (isinstance(want, list) and not all(map(np.isscalar, want))):
            if not isinstance(got, tuple | list) or len(got) != len(want):
                return f"{what} should be a {type(want).__name__} of {len(want)} things."
            part = next(i for i in range(len(want)) if not self._agree(got[i], want[i]))
            pairs = [
                (r[part], e[part])
                for r, e in zip(results, expected, strict=True)
                if isinstance(r, tuple | list) and len(r) == len(e) > part
            ]
            what = f"Part {part + 1} of {what[0].lower()}{what[1:]}"
            return self._describe([r for r, _ in pairs], [e for _, e in pairs], what)
        values, true = _numbers(got), _array(want)
        if values is None:
            return f"{what} is a `{type(got).__name__}`, but it should be a number or an array."
        if factor := self._constant_factor(results, expected):
            return f"{what} {factor}."
        if values.shape != true.shape or not np.isfinite(values).all():
            return f"{what} {self._difference(values, true)}."
        # A factor that holds in this case alone would mislead, so give the numbers.
        worst = np.unravel_index(np.abs(values - true).argmax(), true.shape)
        where = f" at index {[int(i) for i in worst]}" if worst else ""
        return f"{what} is {values[worst]:z.6g}{where} in a test, but should be {true[worst]:.6g}."


def _is_shape(shape: Any) -> bool:
    return isinstance(shape, str) and all(map(str.isalpha, shape.removeprefix("-")))


def _code_of(function: Function) -> str:
    """The source of a function, or its name if it has none, as a ufunc has not."""
    if isinstance(function, partial):
        fixed = [*map(repr, function.args), *(f"{k}={v!r}" for k, v in function.keywords.items())]
        return f"{_code_of(function.func)}\n# with the arguments {', '.join(fixed)}"
    name = getattr(function, "__name__", type(function).__name__)
    try:
        code = textwrap.dedent(inspect.getsource(function))
    except (TypeError, OSError):
        return name
    if name == "<lambda>" or not isinstance(node := ast.parse(code).body[0], ast.FunctionDef):
        return code.strip()
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    lines = code.splitlines()[node.body[0].lineno - 1 :]
    first, start = lines[0].encode(), node.body[0].col_offset  # ast counts bytes
    if first[:start].strip():  # the body shares the header's line
        lines[0] = f"    {first[start:].decode()}"
    return "\n".join([f"def {node.name.lstrip('_')}{inspect.Signature(bare)}:", *lines])


@np.errstate(all="ignore")
def _attempt(function: Function, cases: list[Case]) -> tuple[list[Any], Exception | None]:
    """The results up to the first case that raises, and its error."""
    results = []
    for arguments in cases:
        try:
            results.append(function(*arguments))
        except Exception as error:
            return results, error
    return results, None


def _quoted(error: Exception) -> str:
    """The error, under the last line that ran in the learner's own notebook or module."""
    frames = list(traceback.walk_tb(error.__traceback__))[1:]  # the first is ``_attempt``
    own = [(frame, line) for frame, line in frames if frame.f_globals is frames[0][0].f_globals]
    lines = [linecache.getline(frame.f_code.co_filename, line).strip() for frame, line in own[-1:]]
    text = "\n".join(lines + traceback.format_exception_only(error)).strip()
    return f"Your function raised an error:\n\n{textwrap.indent(text, '    ')}"


def _alike(got: Any, want: Any, test: Callable[[np.ndarray, np.ndarray], bool]) -> bool:
    """Whether ``test`` holds for each array in two nests of tuples and lists."""
    if isinstance(want, tuple | list):
        fits = isinstance(got, tuple | list) or np.ndim(got) > 0
        return fits and len(got) == len(want) and all(map(_alike, got, want, [test] * len(want)))
    values, true = _numbers(got), _numbers(want)
    if true is None:
        raise TypeError(f"A solution must return numbers or arrays, but one returned {want!r}.")
    return values is not None and test(values, true)


def _same_shape(got: np.ndarray, want: np.ndarray) -> bool:
    return got.shape == want.shape and bool(np.isfinite(got).all() and np.isfinite(want).all())


def _arrays_in(nest: Any) -> list[np.ndarray]:
    if isinstance(nest, tuple | list):
        return [array for part in nest for array in _arrays_in(part)]
    return [nest] if isinstance(nest, np.ndarray) and nest.dtype.kind in "biufc" else []


def flatten(nest: Any) -> np.ndarray:
    """Every number in a nest of tuples, lists and arrays, as one vector."""
    if isinstance(nest, tuple | list):
        return np.concatenate([np.zeros(0), *map(flatten, nest)])
    return _array(nest).ravel()


def _array(value: Any) -> np.ndarray:
    return np.asarray(value, complex if np.iscomplexobj(value) else float)


def _numbers(value: Any) -> np.ndarray | None:
    try:
        return None if value is None else _array(value)
    except (TypeError, ValueError):
        return None
