"""A lesson's "Build it": the learner's functions, joined into a model and held to the package's."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from mossae_lab.plots.text import Html, note

POINT = 0.01


class Build:
    """The functions that a "Build it" runs on, as attributes named after their exercises.

    The learner's function is used even if its numbers are wrong, so that the harm can be seen.
    The solution stands in for one that is unwritten, raises, or gives NaN or the wrong shape.
    """

    def __init__(self, exercises: ModuleType, **answers: Callable[..., Any]):
        self.verdicts = {name: getattr(exercises, name).check(f) for name, f in answers.items()}
        self.scores: dict[str, tuple[float, float]] = {}
        for name, verdict in self.verdicts.items():
            setattr(self, name, answers[name] if verdict.runs else verdict.exercise.solution)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        raise AttributeError(f"This Build was given no function called {name}.")

    @property
    def has_mistakes(self) -> bool:
        """Whether a function that fails its check is in use."""
        return any(verdict.runs and not verdict.passed for verdict in self.verdicts.values())

    @property
    def matches(self) -> bool:
        """Whether no score given to ``compare`` is more than a point below the package's."""
        gaps = [package - built for built, package in self.scores.values()]
        return bool(gaps) and all(gap <= POINT + 1e-9 for gap in gaps)

    def whose(self, *names: str) -> list[str]:
        """Sentences that say whose code runs, for the named functions or for all."""
        groups: dict[str, list[str]] = {}
        for name in names or self.verdicts:
            verdict = self.verdicts[name]
            if verdict.runs:
                kind = "Your code: {}." if verdict.passed else "Your code, failing its check: {}."
            elif verdict.status == "unattempted":
                kind = "Our code, until you write yours: {}."
            else:
                kind = "Our code, because yours does not run (see its check): {}."
            groups.setdefault(kind, []).append(name)
        return [kind.format(", ".join(group)) for kind, group in groups.items()]

    def compare(self, measure: str, built: float, package: float) -> Html:
        """Show a score from 0 to 1 beside the package's, and whose code earned it."""
        self.scores[measure] = built, package
        lines = [
            f"{name}: {ours:.1%} as built here, and {theirs:.1%} by the package."
            for name, (ours, theirs) in self.scores.items()
        ]
        if not self.matches:
            verdict = "That is more than a point short."
            if not self.has_mistakes:
                verdict += " The functions are right: try more steps, or another seed."
        elif all(v.passed for v in self.verdicts.values()):
            verdict = "✓ Your code alone is within a point of the package's result. You built it."
        else:
            verdict = "That reaches the package's result, within a point."
        return note(*lines, verdict, *self.whose())

    def __repr__(self) -> str:
        return "\n".join(self.whose())
