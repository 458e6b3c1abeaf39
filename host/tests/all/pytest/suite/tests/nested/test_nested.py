def test_conftest_overrides_its_parent(overridden):
    assert overridden == "outer inner"
