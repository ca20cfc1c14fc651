import json
import shutil
import subprocess

import pytest
import yaml
from absl import flags
from google.protobuf import text_format
from tensorflow_serving.config import model_server_config_pb2

from fcn_text import Server
from fcn_text.cli import serve
from fcn_text.client.backends import canvases
from fcn_text.service.admission import Capacity
from tests.machine import ROOT
from tests.serving.configs import BatchingParameters, MonitoringConfig
from tests.serving.process import THREADS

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
    assert tuple(batching.allowed_batch_sizes) == canvases.BATCH_SIZES
    assert batching.max_batch_size.value == canvases.MOST_BATCH


def test_every_call_that_the_batcher_admits_has_a_thread():
    batching = parsed("batching.config", BatchingParameters())
    admitted = (batching.max_enqueued_batches.value + batching.num_batch_threads.value) * batching.max_batch_size.value
    assert int(THREADS.partition("=")[2]) > admitted


def kubernetes(file="kubernetes.yaml"):
    return {one["kind"]: one["spec"] for one in yaml.safe_load_all((SERVING / file).read_text())}


def test_a_pod_outlives_its_clients_connections_and_calls():
    pod = kubernetes()["Deployment"]["template"]["spec"]
    server = pod["containers"][0]
    age = next(int(flag.rpartition("=")[2]) / 1000 for flag in server["args"] if "max_connection_age_ms" in flag)
    cached_dns, jitter = 30, 1.1
    sleep = int(server["lifecycle"]["preStop"]["exec"]["command"][1])
    assert cached_dns + age * jitter + Server.timeout <= sleep < pod["terminationGracePeriodSeconds"]


def test_gpu_pods_scale_on_the_gpu_and_roll_out_without_a_spare():
    kinds = kubernetes()
    assert [one["pods"]["metric"]["name"] for one in kinds["HorizontalPodAutoscaler"]["metrics"]] == [
        "DCGM_FI_DEV_GPU_UTIL"
    ]
    update = kinds["Deployment"]["strategy"]["rollingUpdate"]
    assert update["maxSurge"] == 0 < update["maxUnavailable"] < kinds["HorizontalPodAutoscaler"]["minReplicas"]


def test_ports_are_on_loopback_and_kubernetes_runs_the_same_server():
    services = yaml.safe_load((SERVING / "compose.yaml").read_text())["services"]
    assert all(port.startswith("127.0.0.1:") for service in services.values() for port in service["ports"])
    kinds = kubernetes()
    assert set(services["gpu"]["command"]) <= set(kinds["Deployment"]["template"]["spec"]["containers"][0]["args"])
    assert kinds["Service"]["selector"] == kinds["Deployment"]["template"]["metadata"]["labels"]


def test_the_http_service_may_reach_the_model_server_and_outlives_an_upload():
    http, server = kubernetes("kubernetes-http.yaml"), kubernetes()
    pod = http["Deployment"]["template"]
    allowed = server["NetworkPolicy"]["ingress"][0]["from"][0]["podSelector"]["matchLabels"]
    assert allowed.items() <= pod["metadata"]["labels"].items()
    assert http["Service"]["selector"].items() <= pod["metadata"]["labels"].items()
    (container,) = pod["spec"]["containers"]
    sleep = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod["spec"]["terminationGracePeriodSeconds"] >= sleep + Capacity.upload_timeout + Server.timeout


def test_the_containers_flags_are_the_commands():
    entry = json.loads((SERVING / "Dockerfile").read_text().partition("ENTRYPOINT")[2])
    gateway = yaml.safe_load((SERVING / "compose.yaml").read_text())["services"]["gateway"]["command"]
    (container,) = kubernetes("kubernetes-http.yaml")["Deployment"]["template"]["spec"]["containers"]
    for arguments, server in ((gateway, "models:8500"), (container["args"], "fcn-text:8500")):
        serve.define(values := flags.FlagValues())
        assert values([*entry[1:], *arguments]) == ["serve"]
        assert (values.server, values.port) == (server, container["ports"][0]["containerPort"])


def test_docker_accepts_the_compose_file():
    if not shutil.which("docker") or subprocess.run(["docker", "compose", "version"], capture_output=True).returncode:
        pytest.skip("docker compose is not installed")
    listed = subprocess.check_output(["docker", "compose", "--profile=*", "config", "--services"], cwd=SERVING)
    assert sorted(listed.split()) == [b"cpu", b"gateway", b"gpu", b"http"]
