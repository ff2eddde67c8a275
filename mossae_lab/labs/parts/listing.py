"""Generated code that can be pasted into a lesson."""

import ast

from IPython import get_ipython

LESSON_NAMES = ("data", "train", "test")


def with_own_names(code: str) -> str:
    """The program with ``lab_train`` for ``train`` and so on, so that the lesson's own survive.

    >>> with_own_names("train = data.train(test='test')  # train")
    "lab_train = lab_data.train(test='test')  # train"
    """
    lines = code.encode().splitlines(keepends=True)  # ast counts columns in bytes
    places = [
        (node.lineno - 1, node.col_offset)
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Name | ast.arg)
        and (node.id if isinstance(node, ast.Name) else node.arg) in LESSON_NAMES
    ]
    for row, column in sorted(places, reverse=True):
        lines[row] = lines[row][:column] + b"lab_" + lines[row][column:]
    return b"".join(lines).decode()


def variable_holding(value: object, default: str) -> str:
    """The name that the notebook has for this very object."""
    variables = dict(getattr(get_ipython(), "user_ns", {}))
    return next((n for n, v in variables.items() if v is value and n[0] != "_"), default)
