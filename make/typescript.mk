.PHONY: lint-typescript

DENO_CONFIG = --quiet --config sdk/typescript/deno.json
# The scenarios under host/tests are invalid on purpose, and formatting would move their line markers.
SCRIPTS = $(shell git ls-files '*.ts' '*.js' '*.mjs' ':!host/tests')

# `deno check` of engine.js checks the host calls of the SDK against the generated bindings.d.ts.
lint-typescript:
	deno fmt --check $(DENO_CONFIG) $(SCRIPTS)
	deno lint $(DENO_CONFIG) $(SCRIPTS)
	deno check $(DENO_CONFIG) sdk/typescript/src/engine.js $(filter %.ts,$(SCRIPTS))
