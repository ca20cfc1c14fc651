"""The measurements behind the docs. Run each from the repository root: python -m benchmarks.NAME."""
