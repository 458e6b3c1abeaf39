"""Log messages for the case's drill-down. They never affect the verdict. Values are joined as `print` joins them."""

from . import _host

_log = _host.import_interface("log")


def debug(*values: object) -> None:
    _write_message(_log.Level.DEBUG, values)


def info(*values: object) -> None:
    _write_message(_log.Level.INFO, values)


def warn(*values: object) -> None:
    _write_message(_log.Level.WARN, values)


def error(*values: object) -> None:
    _write_message(_log.Level.ERROR, values)


def _write_message(level: object, values: tuple[object, ...]) -> None:
    _log.write(level, " ".join(map(_host.to_printable_text, values)))
