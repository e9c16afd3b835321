"""Instruments a Python script. Its argument is the script, and it writes `instrumented.py`.

The script gets a copy of `_judge_start`, and calls to the functions that it returns.
"""

# ruff: noqa: I001, UP029

import ast
import sys
from collections.abc import Callable
from typing import Any


def _judge_start(sites: int) -> "tuple[Callable[..., Any], ...]":
    """Counts blocks and keeps the closest operands of each comparison, as tracer.c does."""
    # Local copies of the built-ins, since a script may well reuse their names.
    import atexit
    import os
    from builtins import abs, all, float, int, len, list, ord, range, str, sum, tuple, type, zip

    equal, below, above = 1, 2, 3
    # A block here takes about as long as 60 in C, and the search compares the two.
    step, most_steps = 60, 60_000_000
    largest, longest = 1 << 62, 64
    counts = [0] * sites
    lefts: list[Any] = [0] * sites
    closest: dict[int, tuple[int, int, int]] = {}
    steps = 0

    def write_trace(is_whole: int) -> None:
        words = [x for site, n in zip(range(sites), counts) if n for x in (site * 4, n, 0)]
        words += [x for tag, (_, a, b) in closest.items() for x in (tag, a, b)]
        words += [0x65636172742F6A00 + is_whole, len(words) // 3, steps]
        os.write(2, b"".join(word.to_bytes(8, "little", signed=True) for word in words))

    def block(site: int) -> bool:
        nonlocal steps
        counts[site] += 1
        steps += step
        if steps > most_steps:
            write_trace(0)
            os._exit(0)
        return True

    def left(site: int, value: "Any") -> "Any":
        lefts[site] = value
        return value

    def right(site: int, value: "Any") -> "Any":
        a, b = lefts[site], value
        lefts[site + 1] = value
        kind, other = type(a), type(b)
        if kind is int and other is int:
            pass
        elif kind in (int, float) and other in (int, float):
            if not (abs(a) < largest and abs(b) < largest):
                return value
            a, b = int((a - b) * 1e6), 0
        elif kind is not other or kind not in (str, list, tuple) or len(a) + len(b) > longest:
            return value
        elif kind is str and len(a) == len(b) == 1:
            a, b = ord(a), ord(b)
        elif all(type(x) in (int, str) for x in a + b):
            a, b = sum(x != y for x, y in zip(a, b)) + abs(len(a) - len(b)), 0
        else:
            return value
        tag, gap = site * 4 + (equal if a == b else below if a < b else above), abs(a - b)
        if tag not in closest or gap < closest[tag][0]:
            if not (abs(a) < largest and abs(b) < largest):
                a, b = (gap if gap < largest else largest + gap.bit_length()), 0
            closest[tag] = gap, a, b
        return value

    atexit.register(write_trace, 1)
    return block, left, right


class Rewriter(ast.NodeTransformer):
    """Adds the calls. They return their operands, so that the script means what it did."""

    def __init__(self) -> None:
        self.sites = 0

    def call(self, name: str, *operands: ast.expr) -> ast.expr:
        site = ast.Constant(self.sites)
        return ast.Call(ast.Name(f"_judge_{name}", ast.Load()), [site, *operands], [])

    def block(self) -> ast.expr:
        self.sites += 1
        return self.call("block")

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, (ast.If, ast.For, ast.While, ast.FunctionDef, ast.ExceptHandler)):
            node.body.insert(0, ast.Expr(self.block()))
        if isinstance(node, (ast.If, ast.For, ast.While)):
            node.orelse.insert(0, ast.Expr(self.block()))
        if isinstance(node, ast.IfExp):
            node.body = ast.BoolOp(ast.And(), [self.block(), node.body])
            node.orelse = ast.BoolOp(ast.And(), [self.block(), node.orelse])
        if isinstance(node, ast.comprehension):
            node.ifs.insert(0, self.block())
        if isinstance(node, ast.Compare) and not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            self.sites += 1
            node.left = self.call("left", node.left)
            for index, operand in enumerate(node.comparators):
                node.comparators[index] = self.call("right", operand)
                self.sites += 1
        return node


def main() -> None:
    with open(sys.argv[1], "rb") as script, open(__file__, "rb") as this:
        module, own = ast.parse(script.read()), ast.parse(this.read())
    rewriter = Rewriter()
    rewriter.visit(module)
    start = next(it for it in own.body if isinstance(it, ast.FunctionDef))
    names = "_judge_block, _judge_left, _judge_right"
    call = ast.parse(f"{names} = _judge_start({rewriter.sites + 1})").body
    # Imports from `__future__` must stay first.
    futures = [isinstance(it, ast.ImportFrom) and it.module == "__future__" for it in module.body]
    at = max((index + 1 for index, is_future in enumerate(futures) if is_future), default=0)
    module.body[at:at] = [start, *call]
    with open("instrumented.py", "w", encoding="utf-8") as out:
        out.write(ast.unparse(ast.fix_missing_locations(module)))


main()
