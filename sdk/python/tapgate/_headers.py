"""Response headers. Their names are in lower case, so an exact search for `Set-Cookie` would never find one."""

from collections.abc import KeysView
from typing import Any


class HeaderName(str):
    """A lower-case name that equals its spelling in any letter case."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and str.__eq__(self, other.lower())

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Headers(dict[str, str]):
    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name.lower())

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name.lower(), default)

    def keys(self) -> Any:
        # Unlike the view of a dict, this one searches through `__contains__`.
        return KeysView(self)


def normalize_header_name(collection: object, item: object) -> object:
    """Returns `item` in lower case if `collection` is a list of header names, and otherwise unchanged."""
    is_name_list = isinstance(collection, list | tuple) and all(isinstance(name, HeaderName) for name in collection)
    return item.lower() if is_name_list and isinstance(item, str) else item
