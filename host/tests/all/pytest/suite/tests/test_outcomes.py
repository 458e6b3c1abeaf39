import sys
import unittest
import warnings
from unittest import mock

import pytest


@pytest.fixture
def broken_setup():
    raise RuntimeError("setup")


@pytest.fixture
def broken_teardown():
    yield
    raise RuntimeError("teardown")


def test_broken_setup(broken_setup):
    assert True


def test_broken_teardown(broken_teardown):
    assert True


def test_skip_with_broken_teardown(broken_teardown):
    pytest.skip()


def test_missing_fixture(missing):
    assert True


def test_system_exit():
    sys.exit(0)


def test_warning_as_error():
    warnings.warn("careful", UserWarning, stacklevel=1)
    assert True


@pytest.mark.skipif(sys.version_info >= (3,), reason="too new")
def test_skipif():
    raise AssertionError


def test_importorskip():
    pytest.importorskip("nowhere")


@pytest.mark.xfail(reason="known")
def test_xfail():
    assert 1 == 2


@pytest.mark.xfail(raises=KeyError)
def test_xfail_with_another_error():
    assert 1 == 2


@pytest.mark.xfail
def test_xpass():
    assert 1 == 1


@pytest.mark.xfail(strict=True)
def test_strict_xpass():
    assert 1 == 1


async def test_coroutine_without_a_plugin():
    assert True


def test_raises():
    with pytest.raises(KeyError):
        {}["a"]


def test_raises_nothing():
    with pytest.raises(KeyError):
        pass


def test_warns():
    with pytest.warns(UserWarning):
        warnings.warn("careful", UserWarning, stacklevel=1)


def test_manual_assertion():
    if len("a") != 1:
        pytest.fail("unreachable")


def test_mock_assertion():
    function = mock.Mock()
    function(1)
    function.assert_called_once_with(1)


@pytest.mark.parametrize("limit", [2, 1])
def test_subtests(subtests, limit):
    for number in range(2):
        with subtests.test(number=number):
            assert number < limit


class TestUnittest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prices = [1, 2]

    def test_equal(self):
        self.assertEqual(self.prices, [1, 2])

    def test_unequal(self):
        self.assertEqual(self.prices, [1, 3])

    def test_raises(self):
        with self.assertRaises(IndexError):
            self.prices[2]

    def test_subtest(self):
        for price in self.prices:
            with self.subTest(price=price):
                self.assertLess(price, 2)

    @unittest.skip("not today")
    def test_skip(self):
        self.fail()

    @unittest.expectedFailure
    def test_expected_failure(self):
        self.fail()

    @unittest.expectedFailure
    def test_unexpected_success(self):
        self.assertTrue(self.prices)
