import ast
import subprocess
import sys

from tests.machine import ROOT

ORDER = ["client", "networks", "data", "evaluation", "export", "training", "service", "cli"]


def rank(part):
    return ORDER.index(part) if part in ORDER else -1


def test_a_part_imports_only_the_parts_above_it():
    upward = set()
    for file in (ROOT / "fcn_text").rglob("*.py"):
        parts = file.relative_to(ROOT / "fcn_text").parts
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".") for alias in node.names]
                used = {name[1] for name in names if name[0] == "fcn_text" and len(name) > 1}
                upward |= {("/".join(parts), part) for part in used if rank(part) > rank(parts[0])}
    assert upward == {("__init__.py", "client"), ("__main__.py", "cli"), ("client/backends/tensorflow.py", "networks")}


def test_the_default_model_imports_neither_tensorflow_nor_grpc():
    code = "import sys, numpy, fcn_text; fcn_text.Detector().detect(numpy.zeros((9, 9), 'u1')); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"tensorflow", "keras", "grpc"} & set(done.stdout.split())
    assert done.stderr == ""
