import shutil
import subprocess

import pytest
import yaml
from google.protobuf import text_format
from tensorflow_serving.config import model_server_config_pb2

from fcn_text.client.pipelines.base import BATCH
from tests.machine import ROOT
from tests.serving.configs import BatchingParameters, MonitoringConfig

SERVING = ROOT / "serving"


def parsed(name, message):
    return text_format.Parse((SERVING / "config" / name).read_text(), message)


def test_configs_parse():
    assert parsed("monitoring.config", MonitoringConfig()).prometheus_config.enable
    assert (
        parsed("models.config", model_server_config_pb2.ModelServerConfig()).model_config_list.config[0].name == "fast"
    )
    batching = parsed("batching.config", BatchingParameters())
    assert batching.pad_variable_length_inputs
    assert batching.max_batch_size.value >= BATCH


def test_ports_are_on_loopback_and_kubernetes_runs_the_same_server():
    services = yaml.safe_load((SERVING / "compose.yaml").read_text())["services"]
    assert all(port.startswith("127.0.0.1:") for service in services.values() for port in service["ports"])
    kinds = {one["kind"]: one["spec"] for one in yaml.safe_load_all((SERVING / "kubernetes.yaml").read_text())}
    assert set(services["gpu"]["command"]) <= set(kinds["Deployment"]["template"]["spec"]["containers"][0]["args"])
    assert kinds["Service"]["selector"] == kinds["Deployment"]["template"]["metadata"]["labels"]


def test_docker_accepts_the_compose_file():
    if not shutil.which("docker") or subprocess.run(["docker", "compose", "version"], capture_output=True).returncode:
        pytest.skip("docker compose is not installed")
    listed = subprocess.check_output(["docker", "compose", "--profile=gpu", "config", "--services"], cwd=SERVING)
    assert sorted(listed.split()) == [b"cpu", b"gpu"]
