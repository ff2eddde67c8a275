"""``mossae-lab run``: lessons executed by papermill."""

import argparse
import ast
import itertools
import logging
import sys
import time
from pathlib import Path
from typing import Any

from mossae_lab.course import find_lesson, lessons

# By the type of a parameter's default: what its value must be, in words and in types.
KINDS: dict[type, tuple[str, list[type]]] = {
    bool: ("True or False", [bool]),
    int: ("a whole number", [int]),
    float: ("a number", [int, float]),
}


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
    chosen = [find_lesson(name) for name in arguments.lessons] or lessons()
    given = dict(arguments.parameters)
    defaults = {lesson: _defaults(lesson) for lesson in chosen}
    known = sorted({name for names in defaults.values() for name in names})
    if unknown := sorted(set(given) - set(known)):
        raise ValueError(f"No chosen lesson has the parameter {unknown[0]!r}. They have {known}.")
    parameters = {
        lesson: {name: _read(name, given[name], own[name]) for name in own if name in given}
        for lesson, own in defaults.items()
    }

    out = arguments.out.expanduser()
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        passed = [_run(lesson, own, out, arguments.timeout) for lesson, own in parameters.items()]
    finally:
        if is_new and not any(out.iterdir()):
            out.rmdir()
    return int(not all(passed))


def _run(lesson: Path, parameters: dict[str, Any], out: Path, timeout: int) -> bool:
    """Execute one lesson, print how it went, and return whether it passed."""
    import papermill

    result, start = free_name(out / lesson.name), time.monotonic()
    try:
        papermill.execute_notebook(
            _for_papermill(lesson),
            _for_papermill(result),
            parameters,
            kernel_name="python3",
            execution_timeout=timeout,
            progress_bar=sys.stderr.isatty(),
            request_save_on_cell_execute=False,
            # A kernel that Ctrl-C stops in the middle of a cell would log a traceback.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
        )
        outcome = "passed"
    except papermill.PapermillExecutionError as error:
        outcome = f"FAILED in cell {error.exec_count} ({error.ename}: {error.evalue})"
    except TimeoutError:
        outcome = f"FAILED (a cell took over {timeout} s; --timeout allows more)"
    except RuntimeError as error:  # the kernel died
        outcome = f"FAILED ({error})"
    except KeyboardInterrupt:
        logging.getLogger("asyncio").disabled = True  # it would report the abandoned cell at exit
        raise
    finally:
        if not result.stat().st_size:
            result.unlink()
    kept = f", {result}" if result.exists() else ""
    print(f"{lesson.stem}: {outcome}, {time.monotonic() - start:.0f} s{kept}", flush=True)
    return outcome == "passed"


def _for_papermill(path: Path) -> str:
    """papermill fills in {names} in a path, and takes one that starts with "-" for a stream."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")


def _defaults(lesson: Path) -> dict[str, Any]:
    """Each of a notebook's parameters, with its value if that is a literal."""
    import nbformat
    import papermill

    try:
        found = papermill.inspect_notebook(_for_papermill(lesson))
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"Cannot read {lesson} as a Python notebook: {error}") from error
    return {name: _literal(about["default"], otherwise=None) for name, about in found.items()}


def _read(name: str, text: str, default: Any) -> Any:
    """A value of the default's kind. Text stays text: a folder may well be called 2024."""
    if isinstance(default, str):
        return text
    value = _literal(text, otherwise=text)
    wanted, types = KINDS.get(type(default), ("anything", [type(value)]))
    if type(value) not in types:
        raise ValueError(f"{name} must be {wanted}, such as {default}, but it is {text!r}.")
    return value


def _literal(text: str, otherwise: Any) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return otherwise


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
