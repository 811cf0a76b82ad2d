"""A safe evaluator for users' arithmetic and conditions over columns of values.

An unknown number is NaN. A condition evaluates to 1, 0 or NaN, by three-valued (Kleene) logic.
"""

import ast
import copy
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from simpleeval import SimpleEval

from xwins.core import formats
from xwins.core.arrays import Floats
from xwins.core.errors import UserError

MAX_LENGTH = 400
MAX_TERMS = 150  # Numbers, names and operations. This also bounds how deeply they nest.
MAX_POWER = 100
UNKNOWN_TEXT = "#"  # No result of `normalize_text` contains it.
FUNCTIONS: dict[str, np.ufunc] = {
    "sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "log": np.log, "log10": np.log10,
    "abs": np.abs, "min": np.minimum, "max": np.maximum,
}  # fmt: skip
# Python would take the rest of the line after a # as a comment.
_REPLACEMENTS = str.maketrans(
    {"^": "**", "×": "*", "−": "-", "#": "?", "≤": "<=", "≥": ">=", "“": '"', "”": '"'}
)


def _compute_power(base: Floats, exponent: Floats) -> Floats:
    return np.where(np.abs(exponent) <= MAX_POWER, np.power(base, exponent), np.nan)


def _compare_values(compare: np.ufunc, left: Any, right: Any) -> Floats:
    if np.asarray(left).dtype.kind == "U":
        is_unknown = (left == UNKNOWN_TEXT) | (right == UNKNOWN_TEXT)
        return np.where(is_unknown, np.nan, compare(left, right))
    return np.where(np.isfinite(left) & np.isfinite(right), compare(left, right), np.nan)


_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: _compute_power, ast.USub: np.negative, ast.UAdd: np.positive,
}  # fmt: skip
_COMPARISONS: dict[type, np.ufunc] = {
    ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.Lt: np.less, ast.LtE: np.less_equal,
    ast.Gt: np.greater, ast.GtE: np.greater_equal,
}  # fmt: skip
_OPERATORS: dict[type, Callable[..., Any]] = {
    **_ARITHMETIC,
    **{node: functools.partial(_compare_values, ufunc) for node, ufunc in _COMPARISONS.items()},
    ast.Not: lambda operand: 1 - operand,
    ast.BitAnd: lambda left, right: np.where((left == 0) | (right == 0), 0, left * right),
    ast.BitOr: lambda left, right: np.where((left == 1) | (right == 1), 1, left + right),
}
_ARITHMETIC_NODES = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, *_ARITHMETIC)
_CONDITION_NODES = (ast.Compare, ast.BoolOp, ast.And, ast.Or, ast.Not, *_COMPARISONS)


@dataclass(frozen=True)
class Grammar:
    """A kind of expression, with the wording of its errors."""

    noun: str
    syntax_advice: str
    allowed_parts: str  # Completes "A `noun` can hold only …".
    allows_conditions: bool = False


def normalize_text(text: str) -> str:
    """Return `text` as the parser reads it. Apply it to text values that a condition compares."""
    return " ".join(text.lower().translate(_REPLACEMENTS).split())


def parse_expression(text: str, grammar: Grammar) -> ast.expr:
    """Return the validated tree of `text`, in lower case, or raise `UserError`."""
    if len(text) > MAX_LENGTH:
        raise UserError(f"A {grammar.noun} can have at most {MAX_LENGTH} characters.")
    try:
        tree = ast.parse(normalize_text(text), mode="eval").body
    except SyntaxError, ValueError, MemoryError, RecursionError:
        raise UserError(
            f"{formats.quote_input(text)} is not a {grammar.noun}. {grammar.syntax_advice}"
        ) from None
    nodes = list(ast.walk(tree))
    if sum(isinstance(node, ast.expr) for node in nodes) > MAX_TERMS:
        raise UserError(
            f"A {grammar.noun} can have at most {MAX_TERMS} numbers, names and operations."
        )
    for node in nodes:
        _validate_node(node, grammar)
    return tree


def _validate_node(node: ast.AST, grammar: Grammar) -> None:
    if isinstance(node, ast.Constant):
        is_allowed = type(node.value) in (int, float)
        if is_allowed:  # Floats overflow in constant time, whereas integer arithmetic is unbounded.
            node.value = float(repr(node.value))
        is_allowed |= grammar.allows_conditions and isinstance(node.value, str)
    else:
        is_allowed = isinstance(node, _ARITHMETIC_NODES)
        is_allowed |= grammar.allows_conditions and isinstance(node, _CONDITION_NODES)
    if not is_allowed:
        raise UserError(f"A {grammar.noun} can hold only {grammar.allowed_parts}.")
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        if name not in FUNCTIONS:
            raise UserError(
                f"There is no function {formats.quote_input(name)}; use * to multiply, or one of "
                f"{', '.join(FUNCTIONS)}."
            )
        if len(node.args) != FUNCTIONS[name].nin:
            raise UserError(f"{name} takes {formats.format_count(FUNCTIONS[name].nin, 'value')}.")


def list_variables(tree: ast.expr) -> list[str]:
    """Return the distinct names in `tree`, without those of functions."""
    functions = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return list(dict.fromkeys(node.id for node in names if node not in functions))


def validate_condition(tree: ast.expr, types: Mapping[str, type]) -> None:
    """Raise `UserError` unless `tree` is true or false, given the variables' `types`."""

    def infer_type(node: ast.expr) -> type:
        match node:
            case ast.Name(id=name):
                return types[name]
            case ast.Constant(value=value):
                return type(value)
            case ast.BoolOp(values=operands):
                return require_type(bool, operands)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return require_type(bool, [operand])
            case ast.Compare(left=left, ops=operators, comparators=others):
                if any(
                    isinstance(each, ast.Compare)
                    for other in others[:-1]
                    for each in ast.walk(other)
                ):
                    # A chain evaluates its inner operands twice, so nesting would be exponential.
                    raise UserError("A chain of comparisons cannot have another inside it.")
                is_equality = all(isinstance(each, ast.Eq | ast.NotEq) for each in operators)
                is_text = (
                    is_equality
                    and isinstance(left, ast.Name | ast.Constant)
                    and infer_type(left) is str
                )
                require_type(str if is_text else float, [left, *others])
                return bool
            case ast.Call(args=operands):
                return require_type(float, operands)
        children = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return require_type(float, children)

    def require_type(expected: type, nodes: list[ast.expr]) -> type:
        for node in nodes:
            if (actual := infer_type(node)) is not expected and (actual, expected) != (bool, float):
                text = formats.quote_input(ast.unparse(node).removesuffix(".0"))
                raise UserError(f"{text} is {_TYPE_NAMES[actual]}, {_TYPE_ADVICE[expected]}.")
        return expected

    require_type(bool, [tree])


_TYPE_NAMES = frozendict({float: "a number", str: "text", bool: "true or false"})
_TYPE_ADVICE = frozendict({
    float: "where a number is needed; text can be compared only with text, by == or !=",
    str: "where text in quotes is needed",
    bool: "not a condition; compare it with something, as in wins >= 90",
})  # fmt: skip


class _LogicRewriter(ast.NodeTransformer):
    """Rewrites `and`, `or` and chained comparisons as binary operations, which work on arrays."""

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        operator = ast.BitAnd() if isinstance(node.op, ast.And) else ast.BitOr()
        return _join_operands(operator, [self.visit(value) for value in node.values])

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        pairs = itertools.pairwise(self.visit(each) for each in (node.left, *node.comparators))
        comparisons = [
            ast.BinOp(left, operator, right)  # type: ignore[arg-type]
            for operator, (left, right) in zip(node.ops, pairs, strict=True)
        ]
        return _join_operands(ast.BitAnd(), comparisons)


def _join_operands(operator: ast.operator, operands: Sequence[ast.expr]) -> ast.expr:
    return functools.reduce(lambda left, right: ast.BinOp(left, operator, right), operands)


def evaluate_expression(
    tree: ast.expr, values: Mapping[str, Any], shape: tuple[int, ...]
) -> Floats:
    """Return `tree` over `values` as an array of `shape`, with NaN where it is not finite."""
    with np.errstate(all="ignore"):
        evaluator = SimpleEval(_OPERATORS, FUNCTIONS, dict(values))
        result = evaluator.eval("", previously_parsed=_LogicRewriter().visit(copy.deepcopy(tree)))
    result = np.broadcast_to(result, shape)
    return np.where(np.isfinite(result), result, np.nan)
