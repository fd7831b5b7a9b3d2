PYTHON ?= python3
BIN := .venv/bin

# With a ROS sourced, the environment sees that ROS and gets no ROS wheels.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
PACKAGES := -e ".[dev,soundspaces]" "numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__)')"
else
PACKAGES := -e ".[dev,ros,soundspaces]"
endif

.PHONY: demo test test-clip lint setup

demo: setup
	$(BIN)/avlen ros sim --episodes 3 --video demo.mp4

# The robot's reflexes are tested against deadlines, so those tests get the machine to themselves.
test: setup
	$(BIN)/pytest -n 2 --dist loadfile -m "not reflexes"
	$(BIN)/pytest -m reflexes

# open_clip needs a torchvision built for its PyTorch, so pip picks the pair in a place apart.
test-clip:
	$(PYTHON) -m venv .venv/clip
	.venv/clip/bin/pip install --quiet --disable-pip-version-check -e ".[clip]" hypothesis pytest
	.venv/clip/bin/pytest test/agent/test_clip.py

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt $(PACKAGES)
	$(BIN)/python -c "from avlen_ros.interfaces import repair_wheels; repair_wheels()"
	touch $@
