"""Generated code that can be pasted into a lesson."""

import ast

from IPython import get_ipython

LESSON_NAMES = ("data", "train", "test")


def with_own_names(code: str) -> str:
    """The program with ``lab_train`` for ``train`` and so on, so that the lesson's own survive.

    Until the program assigns a name, that name means the lesson's variable, and stays.

    >>> with_own_names("data = data.train(test='test'); print(data, train)  # data")
    "lab_data = data.train(test='test'); print(lab_data, train)  # data"
    """
    assigned: set[str] = set()
    renamed: list[ast.Name | ast.arg] = []
    for statement in ast.parse(code).body:
        nodes = list(ast.walk(statement))
        names = [node for node in nodes if isinstance(node, ast.Name) and node.id in LESSON_NAMES]
        is_assignment = isinstance(statement, ast.Assign)
        targets = [name for name in names if is_assignment and isinstance(name.ctx, ast.Store)]
        renamed += [name for name in names if name in targets or name.id in assigned]
        renamed += [node for node in nodes if isinstance(node, ast.arg) and node.arg in assigned]
        assigned |= {name.id for name in targets}
    lines = code.encode().splitlines(keepends=True)  # ast counts columns in bytes
    for row, column in sorted(((n.lineno - 1, n.col_offset) for n in renamed), reverse=True):
        lines[row] = lines[row][:column] + b"lab_" + lines[row][column:]
    return b"".join(lines).decode()


def variable_holding(value: object, default: str) -> str:
    """The name that the notebook has for this very object."""
    variables = dict(getattr(get_ipython(), "user_ns", {}))
    return next((n for n, v in variables.items() if v is value and n[0] != "_"), default)
