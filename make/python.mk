.PHONY: lint-python

# mypy takes each directory of scripts apart, since their module names repeat.
lint-python:
	ruff format --check
	ruff check
	mypy
	git ls-files '*.py' ':!sdk' ':!host' ':!*/suites/pytest/*' ':!*/test_*.py' | xargs -n1 dirname | sort -u | while read -r dir; do \
		MYPYPATH="$$dir:$$dir/.." mypy "$$dir"/*.py || exit; done
