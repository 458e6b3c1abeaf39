"""Rewrites the code of an ordinary function as that of a generator, so that it can be suspended inside a call.

Each `f(x)` becomes `result = resolve_callee(f)(x)`, followed by `result = yield from result` if
`is_suspendable(result)`. Rewriting bytecode and not source preserves pytest's rewritten assertions. It depends on
the instruction set of the engine's CPython, 3.14.
"""

import dis
import opcode
from collections.abc import Callable, Iterator
from inspect import CO_GENERATOR
from types import CodeType
from typing import Any

_CACHE_SIZES: dict[str, int] = opcode._inline_cache_entries  # type: ignore[attr-defined]
_JUMPS = {dis.opname[number] for number in dis.hasjrel}
# By call instruction: the number of stack items from the callee upwards, without the `argument` positional ones.
_CALL_DEPTHS = {"CALL": 2, "CALL_KW": 3, "CALL_FUNCTION_EX": 4}
_EXTRA_STACK_SIZE = 3
_MAX_JUMP_DISTANCE = 0xFFFF
_NO_LOCATION = 0xF8
_LONG_LOCATION = 0xF0
_MAX_LOCATION_LENGTH = 8


def convert_to_generator(
    code: CodeType, resolve_callee: Callable[[Any], Any], is_suspendable: Callable[[Any], bool]
) -> CodeType | None:
    """Returns None if `code` makes no call, or is too long. Offsets and lengths count two-byte code units."""
    instructions = list(_decode_instructions(code.co_code))
    if not any(name in _CALL_DEPTHS for _, _, name, _ in instructions):
        return None
    resolver_index = len(code.co_consts)
    delegation = _encode_delegation(resolver_index + 1, resolver_index + 2)
    positions = list(code.co_positions())
    output = bytearray()
    new_offsets = {}
    jumps = []
    locations = []
    for start, end, name, argument in instructions:
        new_offsets[start] = len(output) // 2
        if name == "RESUME":
            output += _encode("RETURN_GENERATOR") + _encode("POP_TOP") + _encode(name, argument)
        elif name in _CALL_DEPTHS:
            swap = _encode("SWAP", _CALL_DEPTHS[name] + argument)
            output += swap + _encode_call(resolver_index) + swap + _encode(name, argument) + delegation
        elif name in _JUMPS:
            index = len(output)
            output += _encode("EXTENDED_ARG") + _encode(name)
            jumps.append((index, len(output) // 2, end - argument if "BACKWARD" in name else end + argument))
        else:
            output += _encode(name, argument)
        locations.append((len(output) // 2 - new_offsets[start], positions[start]))
    new_offsets[len(positions)] = len(output) // 2
    if len(output) // 2 > _MAX_JUMP_DISTANCE:
        return None
    for index, origin, target in jumps:
        output[index + 1], output[index + 3] = divmod(abs(new_offsets[target] - origin), 256)
    return code.replace(
        co_code=bytes(output),
        co_consts=(*code.co_consts, resolve_callee, is_suspendable, None),
        co_flags=code.co_flags | CO_GENERATOR,
        co_stacksize=code.co_stacksize + _EXTRA_STACK_SIZE,
        co_linetable=_encode_locations(locations, code.co_firstlineno),
        co_exceptiontable=_encode_exception_table(code, new_offsets),
    )


def _decode_instructions(bytecode: bytes) -> Iterator[tuple[int, int, str, int]]:
    """Yields the start, the end, the name and the argument of each instruction, with its prefixes and its cache."""
    start = 0
    offset = 0
    argument = 0
    while offset < len(bytecode) // 2:
        name = dis.opname[bytecode[2 * offset]]
        argument = argument << 8 | bytecode[2 * offset + 1]
        offset += 1 + _CACHE_SIZES.get(name, 0)
        if name != "EXTENDED_ARG":
            yield start, offset, name, argument
            start = offset
            argument = 0


def _encode(name: str, argument: int = 0) -> bytes:
    prefix = _encode("EXTENDED_ARG", argument >> 8) if argument > 0xFF else b""
    return prefix + bytes((dis.opmap[name], argument & 0xFF)) + bytes(2 * _CACHE_SIZES.get(name, 0))


def _encode_call(constant_index: int) -> bytes:
    """Replaces the top of the stack with the result of calling a constant on it."""
    return _encode("LOAD_CONST", constant_index) + _encode("SWAP", 2) + _encode("CALL")


def _encode_delegation(predicate_index: int, none_index: int) -> bytes:
    """Replaces the top of the stack with the result of `yield from` on it, if the predicate accepts it."""
    suspension = _encode("YIELD_VALUE", 1) + _encode("RESUME", 2)
    body_length = len(suspension + _encode("JUMP_BACKWARD_NO_INTERRUPT")) // 2
    send = _encode("SEND", body_length)
    loop = send + suspension + _encode("JUMP_BACKWARD_NO_INTERRUPT", len(send) // 2 + body_length)
    branch = _encode("NOT_TAKEN") + _encode("LOAD_CONST", none_index) + loop + _encode("END_SEND")
    return _encode("COPY", 1) + _encode_call(predicate_index) + _encode("POP_JUMP_IF_FALSE", len(branch) // 2) + branch


def _split_digits(value: int) -> list[int]:
    """Returns the 6-bit digits of `value`, the least significant first."""
    return [value] if value < 64 else [value & 63, *_split_digits(value >> 6)]


def _encode_varint(digits: list[int]) -> bytes:
    return bytes([digit | 64 for digit in digits[:-1]] + digits[-1:])


def _encode_locations(locations: list[tuple[int, Any]], previous_line: int) -> bytes:
    table = bytearray()
    for length, (line, end_line, column, end_column) in locations:
        for remaining_length in range(length, 0, -_MAX_LOCATION_LENGTH):
            length_bits = min(remaining_length, _MAX_LOCATION_LENGTH) - 1
            if line is None:
                table.append(_NO_LOCATION | length_bits)
                continue
            delta = line - previous_line
            previous_line = line
            table.append(_LONG_LOCATION | length_bits)
            columns = (0 if value is None else value + 1 for value in (column, end_column))
            for value in (abs(delta) << 1 | (delta < 0), end_line - line, *columns):
                table += _encode_varint(_split_digits(value))
    return bytes(table)


def _encode_exception_table(code: CodeType, new_offsets: dict[int, int]) -> bytes:
    table = bytearray()
    for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        index = len(table)
        start = new_offsets[entry.start // 2]
        length = new_offsets[entry.end // 2] - start
        for value in (start, length, new_offsets[entry.target // 2], entry.depth << 1 | entry.lasti):
            table += _encode_varint(_split_digits(value)[::-1])
        # The high bit marks the start of an entry.
        table[index] |= 0x80
    return bytes(table)
