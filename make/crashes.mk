CRASH_SUITE := scenarios-wasm/crashes
CRASH_ENVIRONMENT := .tools/crashes
CRASH_PYTHON_VERSION := 3.15.1

.PHONY: test-crashes

# Django needs a newer Python than the rest of the repository does, so the environment has its own interpreter.
$(CRASH_ENVIRONMENT)/bin/python:
	@command -v micromamba >/dev/null || { \
	  echo "micromamba is not on PATH. Install it, or with Python 3.12 or later run: python3 -m venv $(CRASH_ENVIRONMENT)" >&2; \
	  exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(CRASH_ENVIRONMENT)" -c conda-forge python=$(CRASH_PYTHON_VERSION) pip

# The copy of requirements.txt records a completed installation.
$(CRASH_ENVIRONMENT)/requirements.txt: $(CRASH_SUITE)/requirements.txt | $(CRASH_ENVIRONMENT)/bin/python
	$(CRASH_ENVIRONMENT)/bin/python -m pip install --quiet --disable-pip-version-check --root-user-action ignore --requirement $<
	cp $< $@

test-crashes: $(TAPGATE) $(CRASH_ENVIRONMENT)/requirements.txt ## Show that the default gate catches crashes in Django, Celery and FastAPI
	$(CRASH_SUITE)/check.py $(abspath $(TAPGATE))
