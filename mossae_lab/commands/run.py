"""``mossae-lab run``: lessons executed by papermill."""

import argparse
import ast
import itertools
import sys
import time
from pathlib import Path
from typing import Any

from mossae_lab.course import find_lesson, lessons


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lessons", nargs="*", metavar="LESSON", help="a number or path (default: all)"
    )
    parser.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter, such as dataset, seed or n_train",
    )
    parser.add_argument(
        "--out", type=Path, default="mossae-runs", metavar="FOLDER", help="default: %(default)s"
    )
    parser.add_argument(
        "--timeout",
        type=int,
        default=1800,
        metavar="SECONDS",
        help="a cell's (default: %(default)s)",
    )


def main(arguments: argparse.Namespace) -> int:
    import papermill

    chosen = [find_lesson(name) for name in arguments.lessons] or lessons()
    given = dict(arguments.parameters)
    defaults = {lesson: _defaults(lesson) for lesson in chosen}
    known = sorted({name for names in defaults.values() for name in names})
    if unknown := sorted(set(given) - set(known)):
        raise ValueError(f"No chosen lesson has the parameter {unknown[0]!r}. They have {known}.")

    arguments.out.mkdir(parents=True, exist_ok=True)
    failures = 0
    for lesson, own in defaults.items():
        parameters = {name: _read(given[name], own[name]) for name in own if name in given}
        result, start = free_name(arguments.out / lesson.name), time.monotonic()
        try:
            papermill.execute_notebook(
                lesson,
                result,
                parameters,
                kernel_name="python3",
                execution_timeout=arguments.timeout,
                progress_bar=sys.stderr.isatty(),
                request_save_on_cell_execute=False,
            )
            outcome = "passed"
        except papermill.PapermillExecutionError as error:
            outcome = f"FAILED in cell {error.exec_count} ({error.ename}: {error.evalue})"
        except (RuntimeError, TimeoutError) as error:  # the kernel died, or a cell ran out of time
            outcome = f"FAILED ({error})"
        failures += outcome != "passed"
        print(f"{lesson.stem}: {outcome}, {time.monotonic() - start:.0f} s, {result}", flush=True)
    return int(failures > 0)


def _defaults(lesson: Path) -> dict[str, str]:
    """The source text of each of a notebook's parameters."""
    import papermill

    return {name: found["default"] for name, found in papermill.inspect_notebook(lesson).items()}


def _read(text: str, default: str) -> Any:
    """A Python literal, unless the parameter is text: a folder may well be called 2024."""
    if default.startswith(("'", '"')):
        return text
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def free_name(path: Path) -> Path:
    """Create an empty file by this name, or a numbered one: an old file may hold someone's work."""
    for number in itertools.count(1):
        free = path.with_stem(f"{path.stem}-{number}") if number > 1 else path
        try:
            free.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return free
