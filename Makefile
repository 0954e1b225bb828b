# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find world planners animats scenes -name '*.py')
# Real maps are not part of the project. What needs them is left out when this folder is absent.
DATA ?= ../shared/data
WILLOW := $(wildcard $(DATA)/ros/willow/*.yaml)

.PHONY: demo test benchmark reference

demo: .venv/ready
	@if [ -n "$$DISPLAY" ] || [ "$$(uname)" = Darwin ]; then \
		$(BIN)/animats run stalker; \
	else \
		echo "There is no display, so this runs headless and draws the path."; \
		$(BIN)/animats run stalker --headless --picture demo.png --force; \
	fi

test: .venv/ready .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

benchmark: .venv/ready .venv-peers/installed
	$(BIN)/python benchmarks/speed.py --peers-python .venv-peers/bin/python $(if $(WILLOW),--willow $(WILLOW))
	$(BIN)/python benchmarks/behaviour.py $(if $(WILLOW),--data $(DATA))
	$(BIN)/python benchmarks/navigation.py $(if $(WILLOW),--data $(DATA))
	$(BIN)/python -m benchmarks.explorers

reference: .venv/ready
	$(BIN)/python -m scenes.reference > docs/parameters.md

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

# numba does not notice a change to a kernel that another file's kernel calls.
.venv/ready: .venv/installed $(SOURCES)
	@find world planners animats scenes -name '*.nb[ci]' -delete
	@touch $@

.venv-peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	@touch $@
