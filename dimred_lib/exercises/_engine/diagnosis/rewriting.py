"""Match and rewrite syntax trees with patterns that are written as Python expressions.

In a pattern, a single capital letter matches any expression, except that `N` matches no constant,
and `**K` matches any further keyword arguments. `np.sum(A)` also matches the method call `A.sum()`,
and likewise for other reductions.
"""

import ast
import copy
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

REDUCTIONS = ("sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "any", "all")
_METHODS = {*REDUCTIONS, "argsort", "cumsum"}
_MODULE_NAMES = {"np", "numpy"}

type Bindings = dict[str, Any]


@cache
def parse_pattern(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def match_pattern(text: str, node: ast.AST) -> Bindings | None:
    """Return what each wildcard of the pattern `text` matches in `node`, or None on a mismatch."""
    bindings: Bindings = {}
    return bindings if _match_node(parse_pattern(text), node, bindings) else None


def list_wildcards(text: str) -> set[str]:
    return {name for node in ast.walk(parse_pattern(text)) if (name := _get_wildcard(node))}


def count_nodes(text: str) -> int:
    """Return the size of a pattern. An index such as `[:, ::-1]` counts as one node."""

    def count_subtree(node: ast.AST) -> int:
        children = [node.value] if isinstance(node, ast.Subscript) else ast.iter_child_nodes(node)
        return isinstance(node, ast.expr) + sum(map(count_subtree, children))

    return count_subtree(parse_pattern(text))


def fill_pattern(text: str, bindings: Bindings) -> ast.AST:
    """Return the expression `text` with each wildcard replaced by its binding."""

    def fill_node(node: ast.AST) -> ast.AST:
        if name := _get_wildcard(node):
            return bindings[name]
        result = map_children(node, fill_node)
        if isinstance(result, ast.Call) and result.keywords and result.keywords[-1].arg is None:
            result.keywords = result.keywords[:-1] + bindings["K"]
        return result

    return fill_node(parse_pattern(text))


def keep_method_form(old: ast.AST, new: ast.AST) -> ast.AST:
    """Write `new` as a method call if `old` is one. In pandas, `x.var()` is not `np.var(x)`."""
    if not (isinstance(old, ast.Call) and _is_method_call(old) and isinstance(new, ast.Call)):
        return new
    if (name := getattr(new.func, "attr", "")) not in _METHODS or _is_method_call(new):
        return new
    method = ast.copy_location(ast.Attribute(new.args[0], name), new)
    return copy.replace(new, func=method, args=new.args[1:])


def _is_method_call(node: ast.Call) -> bool:
    function = node.func
    return (
        isinstance(function, ast.Attribute)
        and function.attr in _METHODS
        and getattr(function.value, "id", None) not in _MODULE_NAMES
    )


class Rewriter:
    """Builds changed copies of a tree, which share their unchanged subtrees with it."""

    def __init__(self, tree: ast.AST) -> None:
        self.tree = tree
        self.parents = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }

    def replace_nodes(self, replacements: Mapping[ast.AST, ast.AST]) -> Any:
        ancestors = set()
        for node in replacements:
            while node in self.parents:
                node = self.parents[node]
                ancestors.add(node)

        def copy_node(node: ast.AST) -> ast.AST:
            node = replacements.get(node, node)
            return map_children(node, copy_node) if node in ancestors else node

        return copy_node(self.tree)


def map_children(node: ast.AST, function: Callable[[ast.AST], ast.AST]) -> ast.AST:
    """Return a shallow copy of `node` with `function` applied to each child node."""
    fields = {
        name: [function(item) if isinstance(item, ast.AST) else item for item in value]
        if isinstance(value, list)
        else function(value)
        if isinstance(value, ast.AST)
        else value
        for name, value in ast.iter_fields(node)
    }
    return copy.replace(node, **fields)


def _get_wildcard(node: Any) -> str | None:
    is_wildcard = isinstance(node, ast.Name) and len(node.id) == 1 and node.id.isupper()
    return node.id if is_wildcard else None


def _match_node(pattern: Any, node: Any, bindings: Bindings) -> bool:
    if name := _get_wildcard(pattern):
        if not isinstance(node, ast.expr) or isinstance(node, ast.Slice | ast.Starred | ast.Tuple):
            return False
        if name == "N" and isinstance(node, ast.Constant):
            return False
        return bindings.setdefault(name, node) is node or ast.compare(bindings[name], node)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(
            _match_node(*pair, bindings) for pair in zip(pattern, node, strict=True)
        )
    if isinstance(pattern, ast.Call):
        return _match_call(pattern, node, bindings)
    if isinstance(pattern, ast.Constant):
        return pattern.value == node.value  # 2 matches 2.0.
    if isinstance(pattern, ast.AST):
        return all(
            _match_node(value, getattr(node, name), bindings)
            for name, value in ast.iter_fields(pattern)
        )
    return pattern == node


def _match_call(pattern: ast.Call, node: ast.Call, bindings: Bindings) -> bool:
    function, arguments = node.func, node.args
    keywords = {keyword.arg: keyword for keyword in node.keywords}
    if isinstance(function, ast.Attribute) and function.attr in _METHODS:
        if _is_method_call(node):
            arguments = [function.value, *arguments]
        function = parse_pattern(f"np.{function.attr}")
        if len(arguments) == 2:
            keywords["axis"] = ast.copy_location(ast.keyword("axis", arguments[1]), node)
            arguments = arguments[:1]
    if not (
        _match_node(pattern.func, function, bindings)
        and _match_node(pattern.args, arguments, bindings)
    ):
        return False
    for keyword in pattern.keywords:
        if keyword.arg is None:
            bindings["K"] = list(keywords.values())
            return True
        if not _match_node(keyword, keywords.pop(keyword.arg, None), bindings):
            return False
    return not keywords
