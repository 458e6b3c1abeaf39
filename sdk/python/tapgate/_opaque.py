"""Base classes for wrappers of host resources, which a scenario could confuse with data or with a condition."""

from typing import ClassVar, NoReturn


class OpaqueHandle:
    """Rejects a comparison with data, in which `!=` and `not in` would always be true."""

    __slots__ = ()
    _misuse_message: ClassVar[str]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float | str | bytes | bytearray | list | tuple | dict):
            raise TypeError(self._misuse_message.format(f"never equal to {other!r}"))
        return self is other

    __hash__ = object.__hash__


class NonBooleanHandle(OpaqueHandle):
    """Also rejects use as a condition, in which it would always be true."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise TypeError(self._describe_use_as_condition())

    def _describe_use_as_condition(self) -> str:
        return self._misuse_message.format("neither true nor false")
