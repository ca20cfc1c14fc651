# Each target makes its own environment, once, and again when setup.cfg changes.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
DATA ?= data
# Bytecode is cached as modules are first imported. Without it, each import of TensorFlow takes ten seconds more.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test benchmark
demo: .venv-demo/ready
	.venv-demo/bin/fcn-text detect docs/demo.jpg --draw=demo
	@echo "The boxes are drawn in demo/demo.jpg"

test: .venv-test/ready
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy
	.venv-test/bin/pytest --numprocesses=2 --dist=loadfile

benchmark: .venv-test/ready
	.venv-test/bin/python -m benchmarks.peer --data=$(DATA)

.venv-test/ready: EXTRAS = [test]
.venv-%/ready: setup.cfg .python-version
	$(if $(shell $(PYTHON) -V 2>/dev/null),,$(error Install Python $(VERSION), as with "uv python install $(VERSION)": TensorFlow and LiteRT have no build for a later one))
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --no-compile --editable ".$(EXTRAS)"
	touch $@
