"""Stop a mutant before it allocates a huge array.

One extra axis can turn a sum of two small arrays into gigabytes, which would end the learner's
kernel. The interpreter reports no event for an operator, so the checks go into the syntax tree.
"""

import ast
import copy
import math
from itertools import zip_longest
from typing import Any

import numpy as np

from dimred_lib.exercises._engine.diagnosis.rewriting import map_children
from dimred_lib.exercises._engine.monitoring import MAX_ALLOCATED_ENTRIES, LimitExceeded

CHECK_NAME = "__check_operands__"
OUTER_PRODUCT_NAMES = ("outer", "kron", "meshgrid", "diag")


def check_operands(is_outer_product: bool, *operands: Any) -> tuple[Any, ...]:
    """Return `operands`, or raise `LimitExceeded` if combining them may give too large an array."""
    shapes = [operand.shape for operand in operands if isinstance(operand, np.ndarray)]
    if is_outer_product:
        is_vector = len(shapes) == 1 and len(shapes[0]) == 1  # `np.diag(v)` has len(v)² entries.
        entry_count = math.prod(map(math.prod, shapes)) ** (2 if is_vector else 1)
    else:  # This is the size after broadcasting, and an upper bound for a matrix product.
        entry_count = math.prod(map(max, zip_longest(*map(reversed, shapes), fillvalue=1)))
    if entry_count > MAX_ALLOCATED_ENTRIES:
        raise LimitExceeded
    return operands


def insert_checks(node: ast.AST, cache: dict[ast.AST, Any]) -> Any:
    """Return a copy of `node` whose operators and calls pass their operands to `CHECK_NAME` first.

    `cache` holds the copies of the subtrees, most of which the mutants of one function share.
    """
    if node not in cache:
        cache[node] = _insert_check(map_children(node, lambda child: insert_checks(child, cache)))
    return cache[node]


def _insert_check(node: ast.AST) -> ast.AST:
    x, y = ast.Name("x"), ast.Name("y")
    operation: ast.expr
    match node:
        case ast.BinOp(left, _, right):
            operation = copy.replace(node, left=x, right=y)
        case ast.Compare(left, _, [right]):
            operation = copy.replace(node, left=x, comparators=[y])
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name), arguments):
            is_outer_product = name in OUTER_PRODUCT_NAMES
            if is_outer_product or _count_variables(arguments) > 1:
                check = ast.fix_missing_locations(_build_check(is_outer_product, arguments))
                return copy.replace(node, args=[check])
            return node
        case _:
            return node
    if _count_variables([left, right]) < 2:
        return node
    function = ast.Lambda(ast.arguments(args=[ast.arg("x"), ast.arg("y")]), operation)
    call = ast.Call(function, [_build_check(False, [left, right])])
    return ast.fix_missing_locations(call)


def _count_variables(operands: list[ast.expr]) -> int:
    return sum(not isinstance(operand, ast.Constant) for operand in operands)


def _build_check(is_outer_product: bool, operands: list[ast.expr]) -> ast.Starred:
    return ast.Starred(ast.Call(ast.Name(CHECK_NAME), [ast.Constant(is_outer_product), *operands]))
