# Forwards to CMake. Settings: BUILD, PREFIX, Kokkos_ROOT, CMAKE_FLAGS, JOBS.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
build = MAKEFLAGS= cmake --build "$(BUILD)" --parallel $(JOBS) --target

.PHONY: all run test bench bench-build bundle install package clean configure packages
.NOTPARALLEL:

all: configure
	$(build) all

run: packages configure
	$(build) ep two_stream
	"$(BUILD)/examples/ep"
	"$(BUILD)/examples/two_stream" "$(BUILD)/two_stream.png"

test: packages all
	"$(BUILD)/tests/run.sh"

bench: configure
	$(build) benchmarks
	"$(BUILD)/bench/run.sh" "$(BUILD)/bench.csv"

bench-build: configure
	$(build) installable benchmarks
	bench/build_time/run.sh "$(BUILD)"

bundle: all
	$(build) benchmarks
	cmake -D "BUILD=$(BUILD)" -P cmake/Bundle.cmake

install: configure
	$(build) installable
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: configure
	$(build) installable
	cd "$(BUILD)" && cpack

clean:
	rm -rf "$(BUILD)"

configure:
	cmake -S . -B "$(BUILD)" $(if $(Kokkos_ROOT),-D "Kokkos_ROOT=$(Kokkos_ROOT)") $(CMAKE_FLAGS)

packages:
	@cmake/packages.sh
