FUZZ_SECONDS ?= 60
FUZZ_HOST = $(shell rustc --print host-tuple)
# libFuzzer's coverage, on the stable compiler.
FUZZ_FLAGS := -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=4 inline-8bit-counters pc-table trace-compares)

.PHONY: fuzz

fuzz: ## Fuzz the registry, the grant evaluator, the checks, the redactor and the gate, for FUZZ_SECONDS each
	cd fuzz && RUSTFLAGS="$(FUZZ_FLAGS)" $(CARGO) build --examples --target $(FUZZ_HOST) --target-dir "$(CURDIR)/target"
	for name in registry grants checks redact gate; do \
		mkdir -p target/corpus/$$name; \
		[ $$name = registry ] && seeds=registry.toml,scenarios-wasm/pillars/registry.toml || seeds=fuzz/seeds/$$name; \
		target/$(FUZZ_HOST)/debug/examples/$$name -seed_inputs=$$seeds -max_total_time=$(FUZZ_SECONDS) -timeout=30 -verbosity=0 \
			-print_final_stats=1 -artifact_prefix=target/corpus/ target/corpus/$$name || exit; \
	done
