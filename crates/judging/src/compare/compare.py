"""Compares an output with the answer. Exits with 0 if they match, and with 1 if not."""

import argparse
import decimal
import math
import re
import sys
from pathlib import Path

NUMBER = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
MOST_DIGITS = 200_000
PROMPT_END = re.compile("[:?>=]|\uff1a|\uff1f|\u061f".encode())


def items(text: bytes, method: str) -> "list[bytes]":
    """The parts of a text that must match, in order."""
    if method == "bytes":
        return [text]
    if method == "whole-lines":
        return text.replace(b"\r", b"").rstrip(b"\n").split(b"\n")
    if method == "tokens-and-spaces":
        return re.findall(rb"\s|\S+", text)
    if method == "lines":
        return re.findall(rb"\n|\S+", text.rstrip())
    if method == "unordered-lines":
        return sorted(b" ".join(line.split()) for line in text.split(b"\n") if line.strip())
    return sorted(text.split()) if method == "unordered-tokens" else text.split()


def prompts(text: bytes) -> "list[tuple[int, int]]":
    """Each runs from a word that is no number up to a mark such as a colon."""
    found, start = [], 0
    for mark in PROMPT_END.finditer(text):
        start = max(start, text.rfind(b"\n", start, mark.start()) + 1)
        for word in re.finditer(rb"\S+|(?<!\S)\Z", text[start : mark.start()]):
            if not re.search(rb"\d", word[0]) or re.search(rb"[A-Za-z\x80-\xff]", word[0]):
                found.append((start + word.start(), mark.end()))
                break
        start = mark.end()
    return found


def without_prompts(output: bytes, answer: bytes) -> bytes:
    """A label that the answer has too stays, and so does all up to its value."""
    labels = {b"".join(answer[start:end].lower().split()) for start, end in prompts(answer)}
    kept, checked, awaits_value = bytearray(output), 0, False
    for start, end in prompts(output):
        is_label = b"".join(output[start:end].lower().split()) in labels
        awaits_value = is_label or (awaits_value and not output[checked:start].strip())
        checked = end
        if not awaits_value:
            kept[start:end] = b" " * (end - start)
    return bytes(kept)


def is_close(expected: bytes, found: bytes, options: argparse.Namespace) -> bool:
    if not (options.tolerance and NUMBER.fullmatch(expected) and NUMBER.fullmatch(found)):
        return False
    right, given = float(expected), float(found)
    absolute, relative = options.tolerance
    if not math.isfinite(given - right):
        return False
    if options.decimal:
        return is_exactly_within(expected.decode(), found.decode(), absolute, relative)
    return bool(abs(given - right) <= max(absolute, relative * abs(right)))


def is_exactly_within(expected: str, found: str, absolute: float, relative: float) -> bool:
    """Goes by the numbers as they are written, since floats would round long ones."""
    exact = decimal.Context(prec=MOST_DIGITS, traps=[])
    right, given = exact.create_decimal(expected), exact.create_decimal(found)
    by_size = exact.multiply(decimal.Decimal(repr(relative)), exact.abs(right))
    return exact.abs(exact.subtract(given, right)) <= max(decimal.Decimal(repr(absolute)), by_size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("input", "output", "answer", "method"):
        parser.add_argument(name)
    for name in ("--ignore-case", "--ignore-prompts", "--allow-bom", "--decimal"):
        parser.add_argument(name, action="store_true")
    parser.add_argument("--tolerance", nargs=2, type=float, metavar=("ABSOLUTE", "RELATIVE"))
    options = parser.parse_args()

    output, answer = Path(options.output).read_bytes(), Path(options.answer).read_bytes()
    if options.allow_bom and output.startswith(b"\xef\xbb\xbf"):
        output = output[3:]
    if options.ignore_prompts:
        output = without_prompts(output, answer)
    if options.ignore_case:
        output, answer = output.lower(), answer.lower()
    expected, found = items(answer, options.method), items(output, options.method)
    if options.method == "one-token":
        del expected[1:]
    while options.method == "whole-lines" and len(found) > len(expected) and not found[-1].strip():
        found.pop()
    for right, given in zip(expected, found):
        if right != given and not is_close(right, given, options):
            sys.exit(f"expected {right[:40]!r}, found {given[:40]!r}")
    if len(found) != len(expected):
        sys.exit("the output ends early" if len(found) < len(expected) else "the output goes on")


main()
