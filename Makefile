# Each target sets up what it needs in .venv. Python 3.11+ and Rust 1.89+ must be installed.
PYTHON ?= python3
# A wheel to install, in place of a build of this tree.
WHEEL ?=
RUST_SOURCES := Cargo.toml Cargo.lock $(shell find src python/native -name '*.rs' -o -name '*.toml')
EXTRAS := .venv/.extra-plot .venv/.extra-cli .venv/.extra-dask
INSTALLED := $(if $(WHEEL),install-wheel,.venv/.built)
CROSS := .venv/cross
CROSS_CARGO := PATH="$(CURDIR)/$(CROSS)/bin:$$PATH" CARGO_TARGET_DIR=target/cross cargo
OTHER_TARGETS := aarch64-unknown-linux-gnu aarch64-apple-darwin x86_64-apple-darwin \
	x86_64-pc-windows-msvc
# The oldest Python that is allowed, and the newest for which every extra has wheels.
PYTHON_lowest := 3.11
PYTHON_newest := 3.14
export PYO3_PYTHON := $(CURDIR)/.venv/bin/python

.PHONY: packages install-wheel demo test lint docs wheel bench compare notices
.PHONY: test-lowest test-newest test-arm check-platforms
.PRECIOUS: .venv/.group-% .venv/.extra-%
# Two runs of pip cannot share an environment.
.NOTPARALLEL:

# The arguments are the environment, and the wheel that is installed in it, if any.
define test_python
	$(1)/bin/pytest --quiet --doctest-modules --pyargs centroidal
	CENTROIDAL_WHEEL="$(if $(2),$$(realpath $(2)))" OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(1)/bin/pytest --numprocesses 2 --dist loadfile
endef

demo: $(INSTALLED) .venv/.extra-cli
	mkdir -p demo
	.venv/bin/python examples/make_customers.py demo/customers.csv
	.venv/bin/centroidal fit demo/customers.csv -o demo/segments.xlsx --report demo/report.html

packages: $(EXTRAS) .venv/.group-test .venv/.group-lint .venv/.group-docs

test: $(INSTALLED) $(EXTRAS) .venv/.group-test .venv/.group-docs
	cargo test --locked --lib --test core
	cargo test --locked --doc
	cargo run --locked --example cluster
	$(call test_python,.venv,$(WHEEL))

# The Python tests in a fresh environment: with each floor in pyproject.toml as a pin, or with the
# newest of everything and PyTorch. They need micromamba. A later pyarrow needs NumPy 2, and a later
# SciPy warns of the oldest scikit-learn.
test-lowest: PACKAGES = $$(.venv/bin/python .ci/floors.py) "pyarrow<26" "scipy<1.16"
test-newest: PACKAGES = torch
test-lowest test-newest: TESTED = $(or $(WHEEL),$$(echo dist/*.whl))
test-lowest test-newest: test-%: .venv/.created $(if $(WHEEL),,wheel)
	rm -rf .venv/$*
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/$*" --channel conda-forge python=$(PYTHON_$*)
	.venv/bin/python -m pip --python .venv/$*/bin/python install --quiet \
	--group test --group docs "$(TESTED)[all]" $(PACKAGES)
	$(call test_python,.venv/$*,$(TESTED))

lint: $(EXTRAS) .venv/.group-lint
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	PYTHONPATH=python .venv/bin/lint-imports --no-cache

docs: .venv/.group-docs
	.venv/bin/mkdocs build --strict

# The wheel is built from the source distribution, which shows that this is complete. Its files all
# have one old date, so Cargo would take an earlier build of our crates for up to date.
wheel: .venv/.group-build
	rm -rf dist
	cargo clean --quiet --release --package centroidal --package centroidal-python
	CARGO_TARGET_DIR="$(CURDIR)/target" .venv/bin/maturin build --release --locked --sdist --out dist

bench:
	cargo bench --locked --bench kernels

# For example: make compare ARGS="seeding --workloads pixels"
compare: $(INSTALLED) $(EXTRAS) .venv/.group-bench
	.venv/bin/python benches/compare $(ARGS)

# Needs Debian's gcc-aarch64-linux-gnu and qemu-user.
test-arm: $(CROSS)/.created
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
	$(CROSS_CARGO) test --locked --target aarch64-unknown-linux-gnu --no-fail-fast

# The tests and benchmarks are left out, as Criterion would need each platform's C compiler.
check-platforms: $(CROSS)/.created
	$(CROSS_CARGO) clippy --locked --workspace $(addprefix --target ,$(OTHER_TARGETS)) -- -D warnings

# The licences of the crates in the wheel. Run it when Cargo.lock gains one. A text that the tool
# does not find is pasted in by hand, and kept from then on.
notices:
	cargo install --locked --root .venv/tools cargo-bundle-licenses@^5
	cd python/native && ../../.venv/tools/bin/cargo-bundle-licenses bundle-licenses \
	--format yaml --prefer MIT --previous ../../LICENSE-THIRD-PARTY.yaml \
	--output ../../LICENSE-THIRD-PARTY.yaml

# conda-forge's Rust, with the standard libraries of the other platforms. Needs micromamba.
$(CROSS)/.created: .venv/.created
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(CROSS)" --channel conda-forge rust=1.94.0 \
	$(addprefix rust-std-,$(OTHER_TARGETS))
	touch $@

.venv/.created:
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet "pip>=25.1"
	touch $@

.venv/.group-%: pyproject.toml .venv/.created
	.venv/bin/python -m pip install --quiet --group $*
	touch $@

# What an extra needs, without a build of the project.
.venv/.extra-%: pyproject.toml .venv/.created
	.venv/bin/python -c "import tomllib; project = tomllib.load(open('$<', 'rb'))['project']; \
	print(*project['optional-dependencies']['$*'], sep='\n')" > $@.txt
	.venv/bin/python -m pip install --quiet --requirement $@.txt
	touch $@

# maturin refuses to choose between this environment and an active one of conda's.
.venv/.built: .venv/.group-build $(RUST_SOURCES)
	env -u CONDA_PREFIX VIRTUAL_ENV="$(CURDIR)/.venv" .venv/bin/maturin develop --release --locked
	touch $@

# Without the stamp, the next target that is given no wheel installs this tree again.
install-wheel: .venv/.created
	rm -f .venv/.built
	.venv/bin/python -m pip uninstall --quiet --yes centroidal
	.venv/bin/python -m pip install --quiet "$(WHEEL)"
