GITEA_SUITE := scenarios-wasm/gitea
GITEA_VERSION := 1.25.5

.PHONY: gitea test-real test-real-repeat test-compatibility

# With GITEA set to a binary of your own, nothing is installed.
gitea: $(if $(GITEA),,.tools/gitea/bin/gitea) ## Install Gitea under .tools
	@python3 $(GITEA_SUITE)/site_settings.py

.tools/gitea/bin/gitea:
	@command -v micromamba >/dev/null || { \
	  echo "Gitea is installed with micromamba, which is not on PATH." >&2; \
	  echo "Install that, or download Gitea $(GITEA_VERSION) and run: make test-real GITEA=/path/to/gitea" >&2; \
	  exit 1; }
	micromamba create --quiet --yes --no-deps --prefix "$(CURDIR)/.tools/gitea" -c conda-forge gitea=$(GITEA_VERSION)

test-real: $(TAPGATE) gitea ## Run the Gitea suite, then show that it catches a misconfigured Gitea
	$(TAPGATE) run --build --registry $(GITEA_SUITE)/registry.toml
	$(GITEA_SUITE)/misconfigured/check.sh $(abspath $(TAPGATE))

test-real-repeat: $(TAPGATE) gitea ## Run the Gitea suite 20 times, and once more after killing a run
	$(GITEA_SUITE)/repeat.sh $(abspath $(TAPGATE))

test-compatibility: $(TAPGATE) gitea ## Compare pytest, node:test and Jest suites under their own runners and under tapgate
	$(GITEA_SUITE)/suites/compare.py $(TAPGATE) $(ONLY)
