PILLARS := scenarios-wasm/pillars

.PHONY: pillars-images pillars test-pillars

pillars-images:
	docker/pillars/build.py

pillars: $(TAPGATE) pillars-images ## Build the four pillars' images and run their 11 cases
	$(TAPGATE) run --registry $(PILLARS)/registry.toml

test-pillars: pillars ## Run the four pillars, then show each one's broken twin failing on the right check
	$(PILLARS)/broken/check.py $(abspath $(TAPGATE))
