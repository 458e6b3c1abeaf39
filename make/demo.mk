.PHONY: demo wasm-target

demo: $(TAPGATE) wasm-target ## Run the demo suite; with DEMO_FAULT=1, see the gate turn it red
	DEMO_SHOP="$(dir $(TAPGATE))examples/shop" $(TAPGATE) run --build

wasm-target:
	@test -d "$$(rustc --print target-libdir --target wasm32-wasip2)" || rustup target add wasm32-wasip2
