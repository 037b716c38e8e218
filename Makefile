PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PLUGINS := $(patsubst %/pyproject.toml,%,$(wildcard plugins/*/pyproject.toml))

# llama.cpp's vision part and tools are not used, and would add minutes to the build.
export CMAKE_ARGS ?= -DLLAVA_BUILD=OFF "-DCMAKE_PROJECT_llama.cpp_INCLUDE=$(CURDIR)/.ci/llama-only.cmake"

.PHONY: demo test lint matrix

demo: $(VENV)/.product
	cd suites/quickstart && "$(BIN)/pytest" --synthesize --synth-fix --synth-fresh -q $(ARGS)

test: $(VENV)/.tools
	"$(BIN)/pytest" -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(VENV)/.tools
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" --strict pytest_execugraph $(wildcard plugins/*/execugraph_*)
	"$(BIN)/lint-imports"

matrix: $(VENV)/.pip
	"$(BIN)/python" -m pip install --quiet --group matrix
	"$(BIN)/tox" run $(ARGS)

$(VENV)/.pip:
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/python" -m pip install --quiet "pip>=25.1"
	touch $@

$(VENV)/.product: $(VENV)/.pip pyproject.toml
	@echo "Installing into $(VENV). The first time, llama.cpp compiles for a few minutes."
	"$(BIN)/python" -m pip install --quiet --editable ".[llamacpp]"
	touch $@

$(VENV)/.tools: $(VENV)/.product $(PLUGINS:%=%/pyproject.toml)
	"$(BIN)/python" -m pip install --quiet --group dev --editable ".[llamacpp,stats]" \
		$(PLUGINS:%=--editable %)
	touch $@
