import os
import sys

import pytest

from fcn_text import machine


@pytest.mark.parametrize(("features", "setting"), [("avx avx2 avx_vnni", "0"), ("avx2 avx512f avx512_bf16", "1")])
def test_onednn_is_on_only_with_avx512(features, setting, monkeypatch):
    tensorflow = sys.modules["tensorflow"]
    monkeypatch.delitem(sys.modules, "tensorflow")
    monkeypatch.delenv("TF_ENABLE_ONEDNN_OPTS")
    monkeypatch.setattr(machine.importlib, "import_module", lambda _: tensorflow)
    monkeypatch.setattr(machine.Path, "exists", lambda _: True)
    monkeypatch.setattr(machine.Path, "read_text", lambda _: f"flags : {features}")
    machine.import_tensorflow("this test")
    assert os.environ["TF_ENABLE_ONEDNN_OPTS"] == setting
