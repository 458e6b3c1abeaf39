.PHONY: test-images jobs-example

test-images: ## Build the images of the container tests, from this machine's programs
	docker/test/build.sh

jobs-example: $(TAPGATE) test-images ## Run the Compose example: a job outlives its broker
	$(TAPGATE) run --registry scenarios-wasm/jobs/registry.toml
