"""Each small change to each solution must fail its check, unless it changes nothing."""

import ast
import copy
import inspect
import textwrap
from numbers import Real

import numpy as np
import pytest

from tests.exercises.test_every_exercise import EXERCISES

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.Gt],
    ast.LtE: [ast.GtE],
    ast.Gt: [ast.Lt],
    ast.GtE: [ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = "sum/mean max/min argmax/argmin maximum/minimum var/std hstack/vstack ceil/floor cos/sin"
NAMES = {a: b for pair in PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}

# Changes that give the same function, each with the reason.
VECTOR, SQUARE = "it has one axis", "it is square"
EQUIVALENT = {
    "claims.standard_error": {"len(d) → np.shape(d)[-1]": VECTOR},
    "cotraining.pseudo_labels": {
        "len(ranked) → np.shape(ranked)[-1]": VECTOR,
        "opinions.mean → opinions.sum": "a common factor leaves the order alone",
    },
    "cotraining.surest": {"len(labels) → np.shape(labels)[-1]": VECTOR},
    "kernel_elm.coefficients": {"len(K) → np.shape(K)[-1]": SQUARE},
    "kernel_elm.left_out_scores": {"len(K) → np.shape(K)[-1]": SQUARE},
    "own_images.most_doubtful": {"np.sort(P, axis=1) → np.sort(P)": "the last axis is the default"},
    "patches.weighted_sums": {"len(kernel) → np.shape(kernel)[-1]": SQUARE},
    "retrieval.average_precision": {"len(ranks) → np.shape(ranks)[-1]": VECTOR},
    "saesr.gradient": {"len(b) → np.shape(b)[-1]": VECTOR},
    "saesr.joint_gradients": {"len(b2) → np.shape(b2)[-1]": VECTOR},
    "stacked.keep_labels": {"len(y) → np.shape(y)[-1]": VECTOR},
    "start_here.nearest_label": {
        "((X - x) ** 2).sum → ((X - x) ** 2).mean": "a common factor leaves the order alone"
    },
    "start_here.to_rows": {"-1 → 2": "reshape works out any negative length"},
}

# What does not vary from case to case, each with the reason.
FIXED = {
    "cotraining.agreed": {"predictions.shape[0]": "there are three classifiers"},
    "cotraining.error_when_unanimous": {"predictions.shape[0]": "there are three classifiers"},
    "cotraining.pseudo_labels": {"opinions.shape[0]": "there are three classifiers"},
    "start_here.to_rows": {"images.shape[3]": "there are three colours"},
}


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def variants(node):
    """Another operator, divisor, sign, constant, axis or reduction in place of this node."""
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (changed(node, op=op()) for op in OPERATORS.get(type(node.op), ()))
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
        yield from (node.left, node.right)  # a term, a factor or a divisor is forgotten
    elif isinstance(node, ast.Compare):
        yield from (changed(node, ops=[op()]) for op in OPERATORS.get(type(node.ops[0]), ()))
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + 1), ast.Constant(node.value - 1))
    elif isinstance(node, ast.Constant) and type(node.value) is float:
        yield ast.Constant(node.value * 1.1 or 0.1)
    elif isinstance(node, ast.Attribute) and node.attr in NAMES:
        yield changed(node, attr=NAMES[node.attr])
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value
    elif isinstance(node, ast.Call):
        if ast.unparse(node.func) == "np.where":
            yield changed(node, args=[node.args[0], *node.args[:0:-1]])
        for keyword in node.keywords:
            if keyword.arg != "strict":
                yield changed(node, keywords=[k for k in node.keywords if k is not keyword])
        if ast.unparse(node.func) == "len":
            yield ast.parse(f"np.shape({ast.unparse(node.args[0])})[-1]", mode="eval").body


def mutants(solution):
    """Each mutant function, by a description of its change."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(solution)))
    (function,) = tree.body

    class Swap(ast.NodeTransformer):
        def visit(self, node):
            if node is old:
                return new
            node = copy.copy(node)
            vars(node).update({k: v[:] for k, v in vars(node).items() if isinstance(v, list)})
            return self.generic_visit(node)

    for parent in ast.walk(ast.Module(function.body, [])):
        for old in ast.iter_child_nodes(parent):
            for new in variants(old):
                names = dict(solution.__globals__)
                exec(ast.unparse(Swap().visit(tree)), names)
                whole = parent if isinstance(old, ast.Constant) else old
                yield f"{ast.unparse(whole)} → {ast.unparse(new)}", names[function.name]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", EXERCISES)
def test_every_mutant_that_differs_fails(name):
    exercise = EXERCISES[name]
    tried = list(mutants(exercise.solution))
    survivors = {change for change, mutant in tried if exercise.check(mutant).passed}
    assert tried
    assert survivors == set(EQUIVALENT.get(name, ()))


def measures(name, value):
    """Each size and constant in an argument."""
    if isinstance(value, np.ndarray):
        yield from ((f"{name}.shape[{axis}]", size) for axis, size in enumerate(value.shape))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from measures(f"{name}[i]", item)
    elif isinstance(value, Real):
        yield name, value


@pytest.mark.parametrize("name", EXERCISES)
def test_the_cases_vary_every_size_and_constant(name):
    exercise, seen = EXERCISES[name], {}
    for case in exercise.arguments():
        for argument in zip(inspect.signature(exercise.solution).parameters, case, strict=False):
            for what, value in measures(*argument):
                seen.setdefault(what, set()).add(value)
    fixed = {what for what, values in seen.items() if len(values) == 1}
    assert fixed == set(FIXED.get(name, ()))
