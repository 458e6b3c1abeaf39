# The release archive and the image of the host.

.PHONY: dist test-dist image

DIST = dist/tapgate-$(shell $(TAPGATE) --version | cut -d ' ' -f 2)-$(shell rustc --print host-tuple)
IMAGE ?= tapgate
IMAGE_BASE ?= debian:trixie-slim

dist: $(TAPGATE) ## Build the release archive under dist/
	make/dist.sh $(TAPGATE) $(DIST)

test-dist: dist ## Unpack the archive outside the checkout and use it
	make/test-dist.sh $(DIST).tar.gz

image: dist ## Build the image of the host
	docker build --build-arg BASE=$(IMAGE_BASE) --tag $(IMAGE) --file docker/host/Dockerfile $(DIST)
