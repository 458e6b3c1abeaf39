# `make help` lists the targets. Each area keeps its own under make/.
.DEFAULT_GOAL := help
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin

CARGO ?= cargo
# Set it to target/debug/tapgate to run the suites on the build that the tests use.
TAPGATE ?= target/release/tapgate

.PHONY: help test lint lint-rust lint-shell bench bench-wide FORCE

include $(wildcard make/*.mk)

help:
	@grep -h ' ## ' $(MAKEFILE_LIST) | grep -v '^\s' | sed 's/:.* ## /\t/' | sort | expand -t 20

# Every build selects the whole workspace, so that all of them share one set of compiled dependencies.
target/release/tapgate: FORCE
	$(CARGO) build --locked --release --workspace --bins --examples $(OPTIMISE)

# About a tenth faster for twice the time to build, so only what is shipped or timed gets it.
dist bench bench-wide: OPTIMISE := --config profile.release.lto=true --config profile.release.codegen-units=1

target/debug/tapgate: FORCE
	$(CARGO) build --locked --workspace --all-targets

test: wasm-target ## Run the tests. Those that need a missing tool say that they skipped
	$(CARGO) test --locked --workspace --no-fail-fast

lint: lint-rust lint-typescript lint-python lint-shell ## Run every formatter, linter and type checker

lint-rust: wasm-target
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	cd scenarios-wasm && $(CARGO) fmt --all --check
	rustfmt --edition 2024 --check fuzz/examples/*.rs bench/wide/*.rs host/crates/policy/src/capabilities/*.rs
	cd scenarios-wasm && $(CARGO) clippy --locked --workspace --target wasm32-wasip2 -- -D warnings

lint-shell:
	git grep -lE '^#!.*(/| )(ba)?sh$$' -- ':!*.rs' ':!*.md' ':!*.py' ':!*.ts' ':!*.toml' | xargs shellcheck --external-sources --source-path=SCRIPTDIR

bench: $(TAPGATE) wasm-target ## Install the peers and time tapgate beside them; ONLY="steps suite" picks groups
	bench/setup.sh
	PATH="$(CURDIR)/.tools/bench/bin:$$PATH:$(CURDIR)/.tools/peers/bin" TAPGATE=$(TAPGATE) python3 bench/run.py $(ONLY)

bench-wide: $(TAPGATE) wasm-target ## Time each command, and each capability through each SDK; ONLY picks groups
	bench/setup.sh
	TAPGATE=$(TAPGATE) python3 bench/wide.py $(ONLY)
