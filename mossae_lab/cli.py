"""The ``mossae-lab`` command."""

import argparse
import difflib
import io
import runpy
import sys
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path

from mossae_lab.course import copy_lessons

# Each module has ``add_arguments(parser)`` and ``main(arguments)``, and is imported only when used.
COMMANDS = {
    "sort": ("mossae_lab.commands.sort", "Sort copies of a folder's photos, from a few labels."),
    "run": (
        "mossae_lab.commands.run",
        "Run lessons from top to bottom, and keep the executed copies.",
    ),
    "reproduce": ("mossae_lab.commands.reproduce", "Test the papers' claims, and write a report."),
    "export": (
        "mossae_lab.commands.export",
        "Write the course as a static site that needs no network.",
    ),
    "homework": ("mossae_lab.commands.homework", "Write the exercises as a course for nbgrader."),
}


def open_lessons(argv: Sequence[str]) -> int:
    commands = "\n".join(f"  {name:<10}  {about}" for name, (_, about) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="mossae-lab",
        usage="mossae-lab [FOLDER] [JUPYTER OPTIONS]\n       mossae-lab COMMAND [--help]",
        description="Copy the lessons to FOLDER, never over your work, and open JupyterLab there.",
        epilog=f"commands:\n{commands}\n\nOther options, such as --no-browser, go to JupyterLab.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("folder", nargs="?", default="mossae-lessons", help="default: %(default)s")
    parser.add_argument("--version", action="version", version=metadata.version("mossae-lab"))
    parser.parse_known_args(argv)  # answers --help and --version
    # Only the first word can be the folder: a later one is the value of one of Jupyter's options.
    named = argv[:1] if argv and not argv[0].startswith("-") else []
    if named:
        _refuse_a_mistyped_command(*argv)
    folder = Path(parser.parse_args(named).folder).expanduser().resolve()
    first = copy_lessons(folder)[0]
    sys.argv = [
        "jupyter-lab",
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{first.name}",
        *argv[len(named) :],
    ]
    runpy.run_module("jupyterlab", run_name="__main__")
    return 0


def _refuse_a_mistyped_command(word: str, *rest: str) -> None:
    """Any first word but a command is a folder, so a slip would make one and start JupyterLab."""
    alike = [name for name in (*COMMANDS, "help") if abs(len(name) - len(word)) <= 2]
    meant = difflib.get_close_matches(word.lower(), alike, n=1) if word.isalpha() else []
    has_arguments = bool(rest) and not rest[0].startswith("-")  # a folder takes only options
    if has_arguments or (meant and not Path(word).is_dir()):
        hint = f"Did you mean {meant[0]}?" if meant else f"The commands are {', '.join(COMMANDS)}."
        raise ValueError(
            f"{word!r} is not a command. {hint} "
            f"To open the lessons in a folder of that name, give it alone, as ./{word}"
        )


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv and argv[0] == "help":
        argv = [*argv[1:2], "--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a log on Windows cannot hold every character
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if not argv or argv[0] not in COMMANDS:
            return open_lessons(argv)
        module, about = COMMANDS[argv[0]]
        command = import_module(module)
        parser = argparse.ArgumentParser(prog=f"mossae-lab {argv[0]}", description=about)
        command.add_arguments(parser)
        return command.main(parser.parse_args(argv[1:]))
    except (OSError, ValueError) as error:
        print(f"mossae-lab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
