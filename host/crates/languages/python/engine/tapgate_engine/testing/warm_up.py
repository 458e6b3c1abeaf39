"""The session that runs before the snapshot, so that pytest's lazy imports and regular expressions are in it."""

import unittest

import pytest


@pytest.fixture(scope="module", params=[1])
def number(request: pytest.FixtureRequest) -> object:
    return request.param


@pytest.mark.parametrize("text", ["a", "é"])
def test_function(number: int, text: str, capsys: object, caplog: object, monkeypatch: object) -> None:
    with pytest.raises(ZeroDivisionError, match="zero"):
        number /= 0  # type: ignore[assignment]


@pytest.mark.xfail(strict=True)
def test_failure() -> None:
    assert {"a": [1]} == {"a": [2]}


class TestCase(unittest.TestCase):
    def test_method(self) -> None:
        self.assertEqual([1], [1])
