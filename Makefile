# The README's commands. Meson does the building.

.PHONY: all demo check check-slow test lint format static install uninstall dist deb bench clean
.NOTPARALLEL:

# $(call build,FOLDER,MESON OPTIONS)
build = { test -f $(1)/build.ninja || meson setup $(1) $(2); } && ninja -C $(1)

PREFIX ?= /usr/local

SANITIZE := -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 -Dtests=enabled

all:
	@scripts/install-packages build
	$(call build,build) product

demo:
	@scripts/install-packages build run
	$(call build,build) product
	@scripts/demo

# Set-up comes first, so that Meson finds the test library.
check:
	@scripts/install-packages build run foreign servers check
	$(MAKE) lint static test
	$(MAKE) fuzz FUZZ_SECONDS=5

test:
	$(call build,build) product
	$(call build,build-sanitize,$(SANITIZE))
	@scripts/test

lint:
	$(call build,build) product
	$(call build,build-sanitize,$(SANITIZE))
	@scripts/lint

format:
	@scripts/lint --fix

static:
	@scripts/install-packages build
	$(call build,build-static,-Dstatic=true -Dtests=disabled -Dman=disabled)

install: all
	@scripts/install-files install build "$(DESTDIR)" "$(PREFIX)"

uninstall:
	@test -f build/build.ninja || meson setup build
	@scripts/install-files uninstall build "$(DESTDIR)" "$(PREFIX)"

dist:
	@scripts/make-tarball build-dist

deb:
	@scripts/install-packages build foreign package
	@scripts/make-package build-dist

.PHONY: fuzz
FUZZ_SECONDS ?= 60
fuzz:
	export CC=clang && $(call build,build-fuzz,$(SANITIZE) -Dfuzz=true)
	@scripts/fuzz $(FUZZ_SECONDS)

check-slow:
	@scripts/install-packages build run foreign servers check package slow
	$(call build,build)
	bats --timing tests/slow
	$(MAKE) fuzz FUZZ_SECONDS=300

bench:
	@scripts/install-packages build run servers bench
	$(call build,build)
	@bench/run

clean:
	rm -rf build build-sanitize build-static build-fuzz build-dist build-freebsd
