"""Headless Chromium.

A case's pages share cookies and storage with each other and with no other case, and reach only the surfaces in the
lane's `browser`.
"""

import operator
from typing import Any, cast

from . import _host, _json
from ._opaque import NonBooleanHandle, OpaqueHandle

_browser = _host.import_interface("browser")


class Scope:
    """Finds elements inside a page or inside other elements.

    Texts and names match as substrings, whatever their case and spacing; where some match exactly, only those count.
    """

    def __init__(self, locator: Any) -> None:
        self._locator = locator

    def by_css(self, selector: str) -> "Locator":
        return Locator(self._locator.by_css(_host.require_text(selector)))

    def by_text(self, text: str) -> "Locator":
        """The innermost elements that show this text."""
        return Locator(self._locator.by_text(_host.require_text(text)))

    def by_role(self, role: str, name: str | None = None) -> "Locator":
        """The visible elements with this ARIA role, and this accessible name if given."""
        return Locator(
            self._locator.by_role(_host.require_text(role), None if name is None else _host.require_text(name))
        )

    def by_label(self, label: str) -> "Locator":
        """The form controls with this label or placeholder."""
        return Locator(self._locator.by_label(_host.require_text(label)))


class Page(Scope, OpaqueHandle):
    """A tab. It stays open until the case ends."""

    _misuse_message = "a page is {}; compare its `url`, `title` or `status`"

    def __init__(self, handle: Any) -> None:
        super().__init__(handle.document())
        self._handle = handle

    @property
    def url(self) -> str:
        return cast(str, _host.call_host(self._handle.url))

    @property
    def title(self) -> str:
        return cast(str, _host.call_host(self._handle.title))

    @property
    def status(self) -> int:
        """The HTTP status of the document."""
        return cast(int, _host.call_host(self._handle.status))

    def goto(self, target: str) -> None:
        """Loads a path under the surface that the page was opened on, or a full URL."""
        _host.call_host(self._handle.goto, _host.require_text(target))

    def set_timeout(self, seconds: float) -> None:
        """Sets how long each later call on this page waits. By default, 30 s."""
        self._handle.set_timeout(_host.to_milliseconds(float(seconds)))

    def evaluate(self, expression: str) -> Any:
        """The value of a JavaScript expression in the page, once awaited, serialized as JSON."""
        return _json.decode_json(_host.call_host(self._handle.evaluate, _host.require_text(expression)))

    def screenshot(self, path: str) -> None:
        """Writes a PNG of the viewport under the case's `out/`."""
        _host.call_host(self._handle.screenshot, _host.require_text(path))


class Locator(Scope, NonBooleanHandle):
    """A query for elements, which each call evaluates again.

    A call on one element waits until there is exactly one, and an action until it is also visible, enabled and not
    covered, and then for the navigation that it starts.
    """

    _misuse_message = "a locator is {}; use text(), is_visible() or count()"

    def nth(self, index: int) -> "Locator":
        """One of the matches, counted from 0, or from the end when negative."""
        if not -(2**31) <= operator.index(index) < 2**31:
            raise ValueError(f"no page has a match number {index}")
        return Locator(self._locator.nth(operator.index(index)))

    def click(self) -> None:
        _host.call_host(self._locator.click)

    def hover(self) -> None:
        _host.call_host(self._locator.hover)

    def fill(self, text: str) -> None:
        """Replaces the contents of an input, a text area or an editable element."""
        _host.call_host(self._locator.fill, _host.require_text(text))

    def press(self, key: str) -> None:
        """Presses a key, such as `Enter`, `a` or `Control+a`."""
        _host.call_host(self._locator.press, _host.require_text(key))

    def select(self, choice: str) -> None:
        """Chooses the option that has this value or label."""
        _host.call_host(self._locator.select, _host.require_text(choice))

    def check(self) -> None:
        """Checks a checkbox or a radio button."""
        _host.call_host(self._locator.set_checked, True)

    def uncheck(self) -> None:
        _host.call_host(self._locator.set_checked, False)

    def text(self) -> str:
        """The text as rendered, trimmed."""
        return cast(str, _host.call_host(self._locator.text))

    def value(self) -> str:
        """The value of a form control."""
        return cast(str, _host.call_host(self._locator.value))

    def attribute(self, name: str) -> str | None:
        return cast("str | None", _host.call_host(self._locator.attribute, _host.require_text(name)))

    def is_checked(self) -> bool:
        return cast(bool, _host.call_host(self._locator.is_checked))

    def texts(self) -> list[str]:
        """The text of each match, without waiting for any."""
        return cast(list[str], _host.call_host(self._locator.texts))

    def count(self) -> int:
        """The number of matches, without waiting for any."""
        return cast(int, _host.call_host(self._locator.count))

    def is_visible(self) -> bool:
        """Whether some match is visible now."""
        return cast(bool, _host.call_host(self._locator.is_visible))

    def wait(self) -> None:
        """Waits until some match is visible."""
        _host.call_host(self._locator.wait, True)

    def wait_hidden(self) -> None:
        """Waits until no match is visible."""
        _host.call_host(self._locator.wait, False)


def open(surface: str, path: str = "/") -> Page:
    """Opens a tab on a path under one of the registry's surfaces."""
    return Page(_host.call_host(_browser.Page.open, _host.require_text(surface), _host.require_text(path)))


def open_url(url: str) -> Page:
    """Opens a tab on a full URL."""
    return Page(_host.call_host(_browser.Page.open, None, _host.require_text(url)))
