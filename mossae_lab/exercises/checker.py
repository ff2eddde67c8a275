"""Passes a learner's function, or says what is wrong with it."""

import ast
import copy
import inspect
import textwrap
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Function = Callable[..., Any]
Status = Literal["passed", "wrong", "unattempted"]
HEADINGS = {"passed": "✓ Correct.", "wrong": "✗ Not yet.", "unattempted": "○ Not attempted."}


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a check found. In a notebook, the hints and the solution lie folded beneath it."""

    status: Status
    message: str
    exercise: "Exercise"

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
    """A function for the learner to write.

    ``cases(rng)`` gives tuples of arguments. ``mistakes`` maps a diagnosis to a function that makes
    that mistake; wrong shapes, signs and constant factors are diagnosed without being listed.
    """

    solution: Function
    cases: Callable[[np.random.Generator], Iterable[tuple[Any, ...]]]
    hints: Sequence[str]
    mistakes: Mapping[str, Function]
    praise: str = ""
    tolerance: float = 1e-5

    @property
    def solution_code(self) -> str:
        """The solution as a learner would write it: its first line has no types or underscore."""
        signature = inspect.signature(self.solution)
        bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
        code = textwrap.dedent(inspect.getsource(self.solution))
        function = ast.parse(code).body[0]
        assert isinstance(function, ast.FunctionDef)
        body = "\n".join(code.splitlines()[function.body[0].lineno - 1 :])
        return f"def {function.name.lstrip('_')}{inspect.Signature(bare)}:\n{body}"

    def check(self, answer: Function) -> Verdict:
        """Try ``answer`` on the cases. This never raises, so Run All always reaches the end."""
        return Verdict(*self._judge(answer), self)

    def _judge(self, answer: Function) -> tuple[Status, str]:
        waiting = "Write your answer in the cell above and run it again."
        cases = list(self.cases(np.random.default_rng(0)))
        given = copy.deepcopy(cases)
        try:
            with np.errstate(all="ignore"):
                results = [answer(*arguments) for arguments in given]
        except NotImplementedError:
            return "unattempted", waiting
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[1:2]
            lines = [frame.line or "" for frame in place] + traceback.format_exception_only(error)
            quoted = "\n".join(f"    {line}" for line in "\n".join(lines).splitlines())
            return "wrong", f"Your function raised an error:\n\n{quoted}"
        if all(result is None or result is ... for result in results):
            return "unattempted", f"Your function returns nothing. {waiting}"

        expected = self._results(self.solution, cases)
        if not self._agree(results, expected):
            for diagnosis, mistake in self.mistakes.items():
                if self._agree(results, self._results(mistake, cases)):
                    return "wrong", diagnosis
            return "wrong", self._describe(results, expected)
        for before, after in zip(cases, given, strict=True):
            for old, new in zip(before, after, strict=True):
                if isinstance(old, np.ndarray) and not self._agree(new, old):
                    return "wrong", "The result is right, but your function changes its arguments."
        return "passed", self.praise

    @staticmethod
    @np.errstate(all="ignore")
    def _results(function: Function, cases: list[tuple[Any, ...]]) -> list[Any]:
        return [function(*copy.deepcopy(arguments)) for arguments in cases]

    def _agree(self, got: Any, want: Any) -> bool:
        if isinstance(want, tuple | list):
            fits = isinstance(got, tuple | list) or np.ndim(got) > 0
            return fits and len(got) == len(want) and all(map(self._agree, got, want))
        got = _numbers(got)
        if got is None or got.shape != np.shape(want):
            return False
        return np.allclose(got, want, self.tolerance, self.tolerance * 1e-2, equal_nan=True)

    def _describe(self, results: list[Any], expected: list[Any], what: str = "Your result") -> str:
        """Say how the results differ, when no known mistake explains them."""
        pairs = list(zip(results, expected, strict=True))
        got, want = next(pair for pair in pairs if not self._agree(*pair))
        if isinstance(want, tuple):
            if not all(isinstance(r, tuple | list) and len(r) == len(want) for r in results):
                return f"Return {len(want)} things, separated by commas."
            part = next(i for i in range(len(want)) if not self._agree(got[i], want[i]))
            parts = ([r[part] for r in results], [e[part] for e in expected])
            return self._describe(*parts, f"Part {part + 1} of your result")
        values, want = _numbers(got), np.asarray(want, float)
        if values is None:
            return f"{what} is a `{type(got).__name__}`, but it should be a number or an array."
        if values.shape != want.shape:
            turned = values.ndim == 2 and self._agree(values.T, want)
            advice = " It is the transpose of the right one." if turned else ""
            return f"{what} has shape {values.shape}, but should have {want.shape}.{advice}"
        if not np.isfinite(values).all():
            return f"{what} holds NaN or infinity. Look for a division by zero, log(0) or overflow."
        factor = np.vdot(values, want) / (np.vdot(want, want) or 1)
        if factor and all(self._agree(r, factor * np.asarray(e, float)) for r, e in pairs):
            named = {"-1": "has the wrong sign", "2": "is twice the true one"}
            named["0.5"] = "is half the true one"
            return f"{what} {named.get(f'{factor:.3g}', f'is {factor:.3g} times the true one')}."
        worst = np.unravel_index(np.abs(values - want).argmax(), want.shape)
        where = f" at index {[int(i) for i in worst]}" if worst else ""
        return f"{what} is {values[worst]:z.6g}{where} in a test, but should be {want[worst]:.6g}."


def _numbers(value: Any) -> np.ndarray | None:
    try:
        return None if value is None else np.asarray(value, float)
    except (TypeError, ValueError):
        return None
