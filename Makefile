# The README's commands. Meson does the building.

.PHONY: all demo check check-slow test lint format static install uninstall dist deb bench clean
.NOTPARALLEL:

PREFIX ?= /usr/local

SANITIZE := -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 -Ddebug=false -Dc_args=-g1 -Dtests=enabled \
	-Dwerror=true

all:
	@scripts/install-packages build
	@scripts/build build product

demo:
	@scripts/install-packages build run
	@scripts/build build product
	@scripts/demo

# Set-up comes first, so that Meson finds the test library.
check:
	@scripts/install-packages build run foreign servers check
	$(MAKE) lint static test

test:
	@scripts/build build product
	@scripts/build build-sanitize all $(SANITIZE)
	@scripts/test

lint:
	@scripts/lint

format:
	@scripts/lint --fix

static:
	@scripts/install-packages build
	@scripts/build build spectax-static
	install -D build/spectax-static build-static/spectax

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
	@CC=clang scripts/build build-fuzz all $(SANITIZE) -Dfuzz=true
	@scripts/fuzz $(FUZZ_SECONDS)

# PART="guests fuzz" runs only those parts.
check-slow:
	@scripts/install-packages build run foreign servers check package slow
	@scripts/build build all
	@scripts/check-slow $(PART)

bench:
	@scripts/install-packages build run servers bench
	@scripts/build build all
	@bench/run

clean:
	rm -rf build build-sanitize build-static build-fuzz build-dist build-freebsd
