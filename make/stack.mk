SOAK_RUNS ?= 200
SOAK_SEED ?= 1

.PHONY: soak

soak: $(TAPGATE) ## Kill the host, the adapter, the application or a container at random moments
	python3 host/tests/all/stack/soak.py $(abspath $(TAPGATE)) --runs $(SOAK_RUNS) --seed $(SOAK_SEED)
