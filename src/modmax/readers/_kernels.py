"""One compiled pass over the regular rows of a large table.

Parsing with pandas would take all the time that reading may, before any network is built.
"""

from fractions import Fraction

import numpy as np

from modmax._jit import inline, inner, kernel
from modmax._types import Array, Index

IRREGULAR, FULL = -1, -2

_TAB, _NEWLINE, _RETURN, _SPACE, _QUOTE, _HASH, _PERCENT, _PLUS, _MINUS = b'\t\n\r "#%+-'
_ZERO, _SMALL_E, _CAPITAL_E = b"0eE"
_REACH = 60  # numbers with larger exponents are left to Python
_EXACT = [Fraction(10) ** power for power in range(-_REACH, _REACH + 1)]
_POWERS = np.array([(float(power), float(power - Fraction(float(power)))) for power in _EXACT])


@inline
def _byte(data: Array, at: Index) -> Index:
    return np.int64(data[np.uint64(at)])


@inline
def _halves(value: float) -> tuple[float, float]:
    spread = 134217729.0 * value
    high = spread - (spread - value)
    return high, value - high


@inner
def _scaled(digits: Index, power: int) -> float:
    """digits × 10^power, worked out to twice a float's precision and rounded once (Dekker)."""
    high = np.float64(digits)
    low = np.float64(np.int64(digits - np.uint64(high)))
    scale, rest = _POWERS[power + _REACH, 0], _POWERS[power + _REACH, 1]
    product = high * scale
    (a, b), (c, d) = _halves(float(high)), _halves(scale)
    error = ((a * c - product) + a * d + b * c) + b * d
    return float(product + (error + (high * rest + low * scale)))


@inline
def _digits(data: Array, at: Index, value: Index) -> tuple[Index, Index]:
    while True:
        digit = np.uint64(_byte(data, at) - _ZERO)
        if digit > np.uint64(9):
            return at, value
        value = value * np.uint64(10) + digit
        at += 1


@inline
def _number(data: Array, start: Index, decimal: int) -> tuple[Index, float]:
    """Where the plain number at `start` ends, and its value; NaN if there is none."""
    negative = _byte(data, start) == _MINUS
    first = start + negative
    at, digits = _digits(data, first, np.uint64(0))
    count, power = at - first, 0
    if count == 0 or (count > 1 and _byte(data, first) == _ZERO):  # 007 may be a name
        return at, np.nan
    if _byte(data, at) == decimal:
        point = at = at + 1
        if digits == 0:
            count = 0
            while _byte(data, at) == _ZERO:
                at += 1
        significant = at
        at, digits = _digits(data, at, digits)
        count, power = count + at - significant, point - at
    elif count > 15:  # an id that a float would round
        return at, np.nan
    if _byte(data, at) == _SMALL_E or _byte(data, at) == _CAPITAL_E:
        sign = _byte(data, at + 1)
        first = at + 1 + ((sign == _MINUS) | (sign == _PLUS))
        at, exponent = _digits(data, first, np.uint64(0))
        if not 0 < at - first < 4:
            return at, np.nan
        power += -int(np.int64(exponent)) if sign == _MINUS else int(np.int64(exponent))
    if count > 19 or abs(power) > _REACH:
        return at, np.nan
    value = float(np.int64(digits)) if power == 0 and count <= 15 else _scaled(digits, power)
    return at, -value if negative else value


@inline
def _ends_cell(byte: Index, separator: int) -> bool:
    tab = _TAB if separator == _SPACE else separator
    return bool((byte == separator) | (byte == _NEWLINE) | (byte == _RETURN) | (byte == tab))


@inline
def _past_padding(data: Array, at: Index, separator: int) -> Index:
    while _byte(data, at) == _SPACE or (separator == _SPACE and _byte(data, at) == _TAB):
        at += 1
    return at


@inline
def _word(data: Array, start: Index, separator: int) -> tuple[Index, Index]:
    """Where the cell at `start` ends, and a key that is its bytes if it has fewer than 8."""
    at, key = start, np.uint64(1)
    quoting = _byte(data, start) == _QUOTE
    quoted = False
    while True:
        byte = _byte(data, at)
        if byte == _NEWLINE or (not quoted and _ends_cell(byte, separator)):
            return (IRREGULAR if quoted else at), key
        quoted ^= quoting and byte == _QUOTE
        key = key * np.uint64(256 if at - start < 7 else 1099511628211) + np.uint64(byte)
        at += 1


@inline
def _code(data: Array, start: Index, end: Index, key: Index, slots: Array, spans: Array) -> Index:
    """The number of a word, from 1. `spans[0, 0]` counts the words so far."""
    mask = len(slots) - 1
    slot = np.int64((key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & mask
    tag = np.int64(key >> np.uint64(8)) | (1 << 62) if end - start > 7 else np.int64(key)
    while slots[slot, 1]:
        code = slots[slot, 1]
        same = slots[slot, 0] == tag
        if same and end - start > 7:
            same = spans[code, 1] - spans[code, 0] == end - start
            for k in range(end - start if same else 0):
                same &= _byte(data, spans[code, 0] + k) == _byte(data, start + k)
        if same:
            return code
        slot = (slot + 1) & mask
    code = spans[0, 0] = spans[0, 0] + 1
    slots[slot, 0], slots[slot, 1], spans[code, 0], spans[code, 1] = tag, code, start, end
    return code


@kernel
def scan(
    data: Array,
    separator: int,
    decimal: int,
    places: Array,
    numbers: Array,
    codes: Array,
    slots: Array,
    spans: Array,
) -> int:
    """Fill `numbers` and `codes` from lines that each end in a newline; give the count of words.

    `places` has each cell's column, or -1 for one that must be blank.
    """
    at = 0
    for row in range(len(numbers)):
        if _byte(data, at) == _HASH or _byte(data, at) == _PERCENT:
            return IRREGULAR
        filled = False
        for cell in range(len(places)):
            start = _past_padding(data, at, separator)
            at, value = _number(data, start, decimal)
            column = places[cell]
            if column >= 0 and value == value and _ends_cell(_byte(data, at), separator):
                numbers[row, column], filled = value, True
            else:
                at, key = _word(data, start, separator)
                if at < 0 or (at > start and column < 0) or (at == start and separator == _SPACE):
                    return IRREGULAR
                if column >= 0:
                    if spans[0, 0] + 1 == len(spans):
                        return FULL
                    codes[row, column] = _code(data, start, at, key, slots, spans)
                filled |= at > start
            if cell + 1 < len(places):
                if _byte(data, at) == _NEWLINE or _byte(data, at) == _RETURN:
                    return IRREGULAR
                at += 1
        at = _past_padding(data, at, separator)
        at += _byte(data, at) == _RETURN
        if _byte(data, at) != _NEWLINE or not filled:
            return IRREGULAR
        at += 1
    return int(spans[0, 0])


@kernel
def count_lines(data: Array) -> int:
    count = 0
    for at in range(len(data)):
        count += data[at] == _NEWLINE
    return count
