"""Generate the mutants of a function: the copies that differ from it by one fault."""

import ast
import copy
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple

from dimred_lib.exercises._engine.diagnosis import allocation
from dimred_lib.exercises._engine.diagnosis.faults import (
    ARGUMENT_FAULTS,
    FAULTS,
    INJECTED_ONLY_FAULTS,
    NAMESPACE,
    REMOVED_ONLY_FAULTS,
    Fault,
)
from dimred_lib.exercises._engine.diagnosis.rewriting import (
    Rewriter,
    count_nodes,
    fill_pattern,
    keep_method_form,
    list_wildcards,
    match_pattern,
    parse_pattern,
)

SIZE_FUNCTIONS = {"range", "np.arange", "np.eye", "np.ones", "np.zeros"}
MAX_EPSILON = 1e-2  # A smaller positive constant is taken for a guard against division by zero.


class Mutation(NamedTuple):
    """A description of a fault, and the replacements of nodes that inject or remove it."""

    message: str
    replacements: Mapping[ast.AST, ast.AST]


class Program:
    """The syntax tree of a function and its helpers, and the globals that they run with."""

    def __init__(self, tree: ast.Module, name: str, namespace: dict[str, Any]) -> None:
        self.tree = tree
        self.name = name
        self.namespace = namespace | NAMESPACE | {allocation.CHECK_NAME: allocation.check_operands}
        self._checked_nodes: dict[ast.AST, ast.AST] = {}
        self.rewriter = Rewriter(tree)
        self.functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        self._variables = {name for node in self.functions for name in _list_variables(node)}
        # The expressions that compute a value, by the type of their node.
        self.expressions: dict[type, list[ast.AST]] = defaultdict(list)
        for function in self.functions:
            for node in (node for statement in function.body for node in ast.walk(statement)):
                if self._is_value(node):
                    self.expressions[type(node)].append(node)
        self._operands, self._indices = self._find_operands_and_indices()

    def build_function(self, replacements: Mapping[ast.AST, ast.AST]) -> Any:
        """Return the function with `replacements` applied, or None if that is not valid code."""
        namespace = dict(self.namespace)
        try:
            tree = self.rewriter.replace_nodes(replacements)
            tree = allocation.insert_checks(tree, self._checked_nodes)
            exec(compile(tree, "<mutant>", "exec"), namespace)
        except Exception:
            return None
        return namespace[self.name]

    def inject_faults(self) -> Iterator[Mutation]:
        """Yield the mutations that may turn this correct program into a learner's answer."""
        function = next(node for node in reversed(self.functions) if node.name == self.name)
        parameters = [argument.arg for argument in function.args.args]
        for parameter in parameters:
            for message, _, wrong in ARGUMENT_FAULTS:
                value = ast.unparse(fill_pattern(wrong, {"A": ast.Name(parameter)}))
                yield _prepend_statement(
                    message.format(parameter), function, f"{parameter} = {value}"
                )
        for first, second in permutations(parameters, 2):
            if first < second:
                message = f"`{first}` and `{second}` have each other's roles."
                yield _prepend_statement(
                    message, function, f"{first}, {second} = {second}, {first}"
                )
        # A rule that applies to any expression comes last, as it may only imitate the fault.
        faults = FAULTS + INJECTED_ONLY_FAULTS
        for message, right, wrong in sorted(faults, key=lambda fault: fault.right == "A"):
            yield from self._rewrite_matches(message, right, wrong)
        for node, name in self._list_name_changes(parameters):
            if node.id in parameters:
                message = f"`{name}` is used in a step that needs `{node.id}`."
                yield Mutation(message, {node: parse_pattern(name)})

    def remove_faults(self, has_missing_values: bool) -> Iterator[Mutation]:
        """Yield the mutations that may correct this faulty program."""
        for message, right, wrong in _sort_by_inserted_nodes():
            yield from self._rewrite_matches(message, wrong, right)
        if has_missing_values:
            yield from self._ignore_nan_in_reductions()
        yield from self._change_constants()
        yield from self._change_assignment_operators()
        for function in self.functions:
            nodes = set(ast.walk(function))
            for node, name in self._list_name_changes(_list_variables(function)):
                if node in nodes:
                    message = f"`{node.id}` is used where another of your variables is needed."
                    yield Mutation(message, {node: parse_pattern(name)})

    def _rewrite_matches(self, message: str, old: str, new: str) -> Iterator[Mutation]:
        """Rewrite each match of `old` by itself, and then all matches at once."""
        if not _can_rewrite(old, new):
            return
        is_wildcard = isinstance(parse_pattern(old), ast.Name)
        nodes = self._operands if is_wildcard else self.expressions[type(parse_pattern(old))]
        if is_wildcard and new in ("A + 1", "A - 1"):
            nodes, new = nodes + self._indices, new.replace("A", "reject_float_matrix(A)")
        replacements = {
            node: keep_method_form(node, fill_pattern(new, bindings))
            for node in nodes
            if (bindings := match_pattern(old, node)) is not None
        }
        for node, replacement in replacements.items():
            yield Mutation(message, {node: replacement})
        if len(replacements) > 1 and not is_wildcard:
            yield Mutation(message, replacements)

    def _change_constants(self) -> Iterator[Mutation]:
        epsilons = []
        for node in self.expressions[ast.Constant]:
            value: Any = getattr(node, "value", None)
            if isinstance(value, float) and 0 < value < MAX_EPSILON:
                epsilons.append(node)
            elif type(value) in (int, float):
                for new_value in dict.fromkeys([value + 1, value - 1, value * 2, value / 2]):
                    message = "A constant, an index or an exponent has the wrong value."
                    yield Mutation(message, {node: parse_pattern(repr(new_value))})
        for text in ["1e-14", *(f"1e-{exponent}" for exponent in range(1, 8))] if epsilons else []:
            message = "A small constant ε is so large that it changes the result: use 1e-12."
            yield Mutation(message, dict.fromkeys(epsilons, parse_pattern(text)))

    def _ignore_nan_in_reductions(self) -> Iterator[Mutation]:
        replacements = {
            node: fill_pattern(f"np.nan{name}(A, **K)", bindings)
            for name in ("sum", "mean", "std", "var", "min", "max")
            for node in self.expressions[ast.Call]
            if (bindings := match_pattern(f"np.{name}(A, **K)", node))
        }
        message = "One NaN makes a whole sum or mean NaN: use `np.nanmean` and its relatives."
        yield Mutation(message, replacements)

    def _change_assignment_operators(self) -> Iterator[Mutation]:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub):
                negated = fill_pattern("-A", {"A": node.value})
                yield Mutation("An update has the wrong sign.", {node.value: negated})
            elif isinstance(node, ast.Assign) and isinstance(self.rewriter.parents[node], ast.For):
                target = ast.parse(ast.unparse(node.targets[0]), mode="eval").body
                total = fill_pattern("A + B", {"A": target, "B": node.value})
                yield Mutation(
                    "A loop overwrites a total that it must add to.", {node.value: total}
                )

    def _find_operands_and_indices(self) -> tuple[list[ast.AST], list[ast.AST]]:
        """Return the expressions to which an operation may be added: values, and indices or sizes.

        A variable that is read once is omitted, since its definition is in the list.
        """
        parents = self.rewriter.parents
        read_counts = Counter(map(ast.unparse, self.expressions[ast.Name]))
        defined_names = {
            ast.unparse(node.targets[0]) for node in parents if isinstance(node, ast.Assign)
        }
        operands: list[ast.AST] = []
        indices: list[ast.AST] = []
        for node_type in (ast.Name, ast.BinOp, ast.Call, ast.Subscript):
            for node in self.expressions[node_type]:
                parent = parents[node]
                if (
                    isinstance(node, ast.Name)
                    and node.id in defined_names
                    and read_counts[node.id] == 1
                ):
                    continue
                if match_pattern("len(A)", parent) or match_pattern("A.shape", parent):
                    continue
                if isinstance(parents.get(parent), ast.Expr):
                    continue  # A changed argument is a copy, which disables an in-place call.
                is_index = (
                    isinstance(parent, ast.Slice)
                    or (isinstance(parent, ast.Subscript) and node is parent.slice)
                    or (isinstance(parent, ast.Call) and ast.unparse(parent.func) in SIZE_FUNCTIONS)
                )
                (indices if is_index else operands).append(node)
        return operands, indices

    def _list_name_changes(self, names: list[str]) -> list[tuple[Any, str]]:
        return [
            (node, name)
            for node in self.expressions[ast.Name]
            for name in names
            if name != getattr(node, "id", None)
        ]

    def _is_value(self, node: ast.AST) -> bool:
        """Return whether `node` is an expression that is read, and is no module or callee."""
        if not isinstance(node, ast.expr) or not isinstance(
            getattr(node, "ctx", ast.Load()), ast.Load
        ):
            return False
        parent = self.rewriter.parents[node]
        if isinstance(parent, ast.Call) and parent.func is node:
            return False
        return not isinstance(node, ast.Name) or node.id in self._variables


@cache
def _sort_by_inserted_nodes() -> list[Fault]:
    """Sort the faults by the size of their correction, as a large one may only mask the fault."""
    return sorted(
        FAULTS + REMOVED_ONLY_FAULTS,
        key=lambda fault: max(0, count_nodes(fault.right) - count_nodes(fault.wrong)),
    )


@cache
def _can_rewrite(old: str, new: str) -> bool:
    return list_wildcards(new) <= list_wildcards(old)


def _list_variables(function: ast.FunctionDef) -> list[str]:
    """List the parameters and the local variables of `function`."""
    names = [
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(function)
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    ]
    return list(dict.fromkeys(names))


def _prepend_statement(message: str, function: ast.FunctionDef, statement: str) -> Mutation:
    """Return the mutation that inserts `statement` at the start of `function`."""
    body = ast.parse(statement).body + function.body
    return Mutation(message, {function: copy.replace(function, body=body)})
