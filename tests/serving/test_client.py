import datetime
import ipaddress
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
import tensorflow as tf
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2

from fcn_text import Detector, Server, ServerError, UsageError, detect_with, manifest
from fcn_text.client.backends import canvases, protocol
from fcn_text.client.backends.serving import Serving
from fcn_text.client.backends.tensorflow import TensorFlow
from fcn_text.client.pipelines import PIPELINES
from fcn_text.export import savedmodel
from tests import pictures
from tests.machine import ROOT, command, free_port
from tests.serving.process import ModelServer

SIGN = np.asarray(pictures.sign()[0])
# Each has its own size and its own boxes.
MIXED = [
    np.asarray(pictures.written((200 + 37 * n, 300 - 23 * n), [(10, 10 + 9 * n, "Gate 42", 40)])[0]) for n in range(8)
]


@pytest.fixture(scope="module")
def server(exports, tmp_path_factory):
    labelled = {exports["fast"]: 'version_labels { key: "stable" value: 1 }'}
    with ModelServer(tmp_path_factory.mktemp("server"), dict.fromkeys(exports.values(), "") | labelled) as running:
        yield running


@pytest.fixture(scope="module")
def expected(server):
    detector = Detector(server=server.address)
    quads = [detector.detect(pixels).quads for pixels in MIXED]
    assert all(len(one) for one in quads)
    return quads


def assert_all_own(results, expected):
    for found, quads in zip(results, expected, strict=True):
        np.testing.assert_allclose(found.quads, quads, atol=0.01)


@pytest.mark.parametrize("name", PIPELINES)
def test_keras_savedmodel_and_server_agree_and_the_client_needs_no_tensorflow(name, models, exports, server, tmp_path):
    pictures.sign()[0].save(tmp_path / "sign.png")
    model = manifest.load(models[name])
    in_keras = detect_with(TensorFlow(model, 2, "float32").run, model, SIGN)
    saved = tf.saved_model.load(str(exports[name] / "1"))

    def run(network, batch):
        return {key: one.numpy() for key, one in saved.signatures[protocol.signature(network)](image=batch).items()}

    reloaded = detect_with(run, exports[name] / "1" / savedmodel.EXTRA, SIGN)
    served = json.loads(command("detect", tmp_path, f"--model={name}", f"--server={server.address}", bare=True).stdout)
    assert len(in_keras) >= 3
    assert served["version"] == 1
    np.testing.assert_allclose(reloaded.quads, in_keras.quads, atol=1)
    np.testing.assert_allclose([box["quad"] for box in served["boxes"]], in_keras.quads, atol=1)


@pytest.mark.parametrize("name", PIPELINES)
def test_sixteen_threads_with_mixed_sizes_get_what_each_gets_alone(name, server):
    detector = Detector(name, server=server.address)
    alone = [detector.detect(pixels).quads for pixels in MIXED]
    assert any(len(quads) for quads in alone)
    with ThreadPoolExecutor(16) as pool:
        assert_all_own(pool.map(detector.detect, MIXED * 2), alone * 2)


@pytest.mark.parametrize("model", ["fast@1", "fast@stable"])
def test_a_version_is_chosen_by_number_or_label(model, server):
    assert Detector(model, server=server.address).detect(SIGN).version == 1


@pytest.mark.parametrize(
    ("model", "status"), [("slow", "NOT_FOUND"), ("fast@9", "NOT_FOUND"), ("fast@next", "INVALID_ARGUMENT")]
)
def test_an_unknown_model_names_the_server_and_the_cause(model, status, server):
    with pytest.raises(ServerError, match=f"{model} at {server.address}: {status}"):
        Detector(model, server=server.address).detect(SIGN)


def test_a_reply_over_four_mebibytes_arrives(server):
    square = np.asarray(pictures.written((1024, 1024), [(100, 500, "Harbour", 90)])[0])
    found = Detector("supervised", size=1024, server=server.address).detect(square)  # One float map of 1024x1024.
    assert len(found)


def test_a_server_that_is_down_gets_one_line(tmp_path, cli):
    pictures.sign()[0].save(tmp_path / "sign.png")
    address = f"127.0.0.1:{free_port()}"
    status, out, err = cli("detect", tmp_path, f"--server={address}", "--retries=1")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert f"{address}: UNAVAILABLE" in err


def test_a_slow_server_meets_the_deadline(server):
    detector = Detector(server=Server(server.address, timeout=0.2))
    os.kill(server.process.pid, signal.SIGSTOP)
    try:
        with pytest.raises(ServerError, match=f"{server.address}: DEADLINE_EXCEEDED"):
            detector.detect(SIGN)
    finally:
        os.kill(server.process.pid, signal.SIGCONT)


def test_a_dead_replica_is_passed_over(server, expected):
    detector = Detector(server=f"127.0.0.1:{free_port()},{server.address}")
    assert_all_own(detector.detect_many(MIXED), expected)


def test_a_small_full_queue_and_a_restart_lose_nothing_and_packed_replies_decode(exports, server, expected, tmp_path):
    tight = tmp_path / "tight.config"
    tight.write_text("max_batch_size { value: 1 } max_enqueued_batches { value: 1 } num_batch_threads { value: 1 }")
    flag = "--enable_serialization_as_tensor_content"
    with ModelServer(tmp_path, {exports["fast"]: ""}, flag, batching=tight) as server:
        three = np.stack([SIGN[:256, :384]] * 3)
        maps, _ = Serving("fast", Server(server.address)).acquire(lambda _, run: run("fast", three), alone=True)
        assert len(maps["line"]) == 3
        with pytest.raises(ServerError, match=f"{server.address}: UNAVAILABLE: .*queue"):
            list(Detector(server=Server(server.address, retries=0, in_flight=16)).detect_many([SIGN] * 64))
        results = Detector(server=Server(server.address, retries=20, in_flight=4)).detect_many(MIXED * 2)
        early = [next(results) for _ in range(3)]
    with server:
        assert_all_own([*early, *results], expected * 2)


def test_a_new_version_brings_its_own_threshold_under_load(models, exports, tmp_path):
    base = shutil.copytree(exports["supervised"], tmp_path / "supervised")
    strict = manifest.load(models["supervised"])
    strict.parameters["threshold"] = {"line": 1.0, "word": 1.0}
    savedmodel.write(strict, base / "next")
    seen = []

    def until_swapped():
        deadline = time.monotonic() + 120
        while seen[-8:] != [2] * 8 and time.monotonic() < deadline:
            yield from MIXED

    with ModelServer(tmp_path, {base: ""}) as server:
        detector = Detector("supervised", size=192, server=Server(server.address, in_flight=2))
        expected = [detector.detect(pixels).quads for pixels in MIXED]
        assert any(len(quads) for quads in expected)
        for number, found in enumerate(detector.detect_many(until_swapped())):
            if not seen:
                (base / "next").rename(base / "2")
            seen.append(found.version)
            assert (found.height, found.width) == MIXED[number % 8].shape[:2]
            assert_all_own([found], [expected[number % 8][: None if found.version == 1 else 0]])
    assert (seen[0], seen[-1]) == (1, 2)


def _identity():
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=loopback")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret, builder.sign(key, hashes.SHA256()).public_bytes(pem)


def test_tls_and_headers_reach_a_gateway(server):
    key, certificate = _identity()
    forward = grpc.insecure_channel(server.address).unary_unary(protocol.PREDICT)

    def predict(request, context):
        if dict(context.invocation_metadata()).get("authorization") != "Bearer sesame":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "no token")
        return forward(request)

    methods = {"Predict": grpc.unary_unary_rpc_method_handler(predict)}
    handler = grpc.method_handlers_generic_handler("tensorflow.serving.PredictionService", methods)
    gateway = grpc.server(ThreadPoolExecutor(2), [handler])
    port = gateway.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([(key, certificate)], certificate, True))
    gateway.start()
    secure = {"address": f"127.0.0.1:{port}", "ca": certificate, "certificate": certificate, "key": key, "retries": 0}
    allowed = Server(**secure, metadata={"Authorization": "Bearer sesame"})
    try:
        assert len(Detector(server=allowed).detect(SIGN)) == 3
        assert "sesame" not in repr(allowed)
        with pytest.raises(ServerError, match="UNAUTHENTICATED"):
            Detector(server=Server(**secure)).detect(SIGN)
        with pytest.raises(ServerError, match="UNAVAILABLE"):
            Detector(server=Server(**secure | {"ca": _identity()[1]})).detect(SIGN)
    finally:
        gateway.stop(0)


@pytest.mark.parametrize("address", ["localhost", "http://localhost:8500", ":8500", ""])
def test_an_address_is_host_and_port(address):
    with pytest.raises(UsageError, match="HOST:PORT"):
        Detector(server=address)


@pytest.mark.parametrize(
    ("version", "spec"), [(None, {}), (0, {"version": {"value": 0}}), ("stable", {"version_label": "stable"})]
)
def test_requests_are_what_the_official_classes_make(version, spec):
    inputs = canvases.padded_inputs(SIGN[None])
    official = predict_pb2.PredictRequest(model_spec={"name": "fast", "signature_name": "fast_padded", **spec})
    for name, value in inputs.items():
        official.inputs[name].CopyFrom(tf.make_tensor_proto(value))
    content = protocol.request("fast", version, "fast_padded", inputs)
    assert predict_pb2.PredictRequest.FromString(content) == official
    official.inputs["image"].ClearField("tensor_content")
    assert prediction_log_pb2.PredictionLog.FromString(protocol.warm_up(content)).predict_log.request == official


def test_the_example_and_the_load_generator_run(server, tmp_path):
    pictures.sign()[0].save(picture := tmp_path / "sign.png")
    example = subprocess.check_output([sys.executable, ROOT / "serving/client.py", server.address, picture], text=True)
    assert "3 boxes, from version 1" in example
    load = [sys.executable, ROOT / "serving/load.py", picture, f"--server={server.address}", "--count=8"]
    assert subprocess.check_output(load, text=True).endswith("0 failed\n")
