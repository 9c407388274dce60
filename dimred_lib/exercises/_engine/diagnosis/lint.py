"""Find constructs in the learner's source that are wrong in any exercise."""

import ast
from typing import Any

from dimred_lib.exercises._engine.diagnosis.rewriting import match_pattern
from dimred_lib.exercises._engine.introspection import format_location, parse_functions

_NAN_MESSAGE = "NaN is not equal to anything, not even to NaN: find it with `np.isnan`."
_EXPRESSIONS = {
    **{f"A {operator} np.nan": _NAN_MESSAGE for operator in ("==", "!=", "is", "is not")},
    "A ^ 2": "In Python `^` is the bitwise exclusive or. A power is written `**`.",
}
_IN_PLACE_CALLS = ("A.sort(**K)", "A.reverse()", "np.fill_diagonal(A, B)")


def find_faulty_construct(answer: Any) -> str | None:
    """Describe the first faulty construct in the answer or its helper functions, and its line."""
    for function, definition in parse_functions(answer).items():
        for node in ast.walk(definition):
            if isinstance(node, ast.expr | ast.stmt) and (message := _describe_node(node)):
                return f"{message}\nat {format_location(function.__code__, node.lineno)}"
    return None


def _describe_node(node: ast.AST) -> str | None:
    for pattern, message in _EXPRESSIONS.items():
        if match_pattern(pattern, node):
            return message
    match node:
        case ast.Assign(value=value) | ast.Return(value=ast.Call() as value) if any(
            match_pattern(pattern, value) for pattern in _IN_PLACE_CALLS
        ):
            return "This call changes its object in place and returns `None`: do not use its value."
        case ast.For(body=[*_, ast.Return()]) if not any(
            isinstance(child, ast.Continue) for child in ast.walk(node)
        ):
            return "The `return` is inside this loop, which therefore ends in its first iteration."
    return None
