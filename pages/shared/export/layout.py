"""Values as Python literals, and long statements on several lines."""

import re
from typing import Any

WIDTH = 88
# A string, a comment, a comma, a word, or any other character.
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|  #.*|, |\w+|.""")
_OPENING, _CLOSING = {*"([{"}, {*")]}"}


class Keywords(dict[str, Any]):
    """A call's keyword arguments. The names are ours, and only the values can be a user's."""


def literal(value: object) -> str:
    """Whatever characters a user's text holds, `repr` keeps them inside one string."""
    if isinstance(value, Keywords):
        return ", ".join(f"{name}={literal(item)}" for name, item in value.items())
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, str):
        text = repr(str(value))
        return text if '"' in value else f'"{text[1:-1]}"'
    if value is None or isinstance(value, bool | int):
        return repr(value)
    if isinstance(value, float):
        return repr(float(value)).replace("inf", "1e999")
    raise TypeError(f"A {type(value).__name__} has no literal.")


def wrapped(line: str) -> list[str]:
    """The line, broken between a bracket's items and aligned with that bracket, as in PEP 8."""
    if len(line) <= WIDTH:
        return [line]
    tokens, lines, margins = _TOKEN.findall(line), [""], list[int]()
    for place, token in enumerate(tokens):
        lines[-1] += token
        if token in _OPENING:
            margins.append(len(lines[-1]))
        elif token in _CLOSING:
            margins.pop()
        elif (
            margins
            and _is_break(tokens, place)
            and len(lines[-1]) + _item(tokens, place + 1) > WIDTH
        ):
            lines[-1:] = lines[-1].rstrip(), " " * margins[-1]
    return lines


def _is_break(tokens: list[str], place: int) -> bool:
    """A line may end after a comma, or before the `for` of a comprehension."""
    return tokens[place] == ", " or tokens[place : place + 2] == [" ", "for"]


def _item(tokens: list[str], start: int) -> int:
    """The length of the item that starts here, with whatever must follow it on its line."""
    length = depth = lowest = 0
    for place in range(start, len(tokens)):
        token = tokens[place]
        if depth == lowest and _is_break(tokens, place):
            return length + len(token.strip())
        depth += (token in _OPENING) - (token in _CLOSING)
        length, lowest = length + len(token), min(lowest, depth)
    return length
