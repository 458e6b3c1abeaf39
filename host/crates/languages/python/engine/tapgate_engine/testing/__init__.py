"""Runs test files with pytest. The version is pinned, so these modules can rely on its internals."""
