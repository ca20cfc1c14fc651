# Each target makes its own environment, once, and again when setup.cfg changes.
PYTHON ?= python3
DATA ?= data

.PHONY: demo test benchmark
demo: .venv-demo/ready
	.venv-demo/bin/fcn-text detect docs/demo.jpg --draw=demo
	@echo "The boxes are drawn in demo/demo.jpg"

test: .venv-test/ready
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy
	.venv-test/bin/pytest

benchmark: .venv-benchmark/ready
	.venv-benchmark/bin/python -m benchmarks.peer --data=$(DATA)

.venv-test/ready: EXTRAS = [tensorflow,test]
.venv-benchmark/ready: EXTRAS = [tensorflow,test,benchmark]
.venv-%/ready: setup.cfg
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --editable ".$(EXTRAS)"
	touch $@
