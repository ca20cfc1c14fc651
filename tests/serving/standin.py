"""A stand-in for `tensorflow_model_server`, on loopback, with its flags, statuses and batching rules.

It is made of the official stubs and `tf.compat.v1.Session`. It is for tests, and is no server to deploy.
It logs each batch of images that it runs, as a JSON line.
"""

import argparse
import json
import os
import queue
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2, prediction_service_pb2_grpc
from tensorflow_serving.config import model_server_config_pb2

from tests.serving.configs import BatchingParameters

Code = grpc.StatusCode


class Refusal(Exception):
    pass


class Batcher:
    """One signature's queue, which ignores shape."""

    def __init__(self, run, parameters):
        self.run, self.parameters = run, parameters
        self.size = parameters.max_batch_size.value
        self.allowed = list(parameters.allowed_batch_sizes) or range(1, self.size + 1)
        assert self.allowed[-1] == self.size, "Last entry in allowed_batch_sizes must match max_batch_size"
        self.waiting = queue.Queue(parameters.max_enqueued_batches.value * self.size)
        threading.Thread(target=self.work, daemon=True).start()

    def __call__(self, inputs):
        counts = {len(value) for value in inputs.values()}
        if len(counts) > 1 or max(counts) > self.size:
            raise Refusal(Code.INVALID_ARGUMENT, "Task size is larger than maximum input batch size")
        try:
            self.waiting.put_nowait((inputs, counts.pop(), future := Future()))
        except queue.Full:
            raise Refusal(Code.UNAVAILABLE, "The batch scheduling queue is full") from None
        return future.result()

    def work(self):
        while True:
            tasks = [self.waiting.get()]
            time.sleep(self.parameters.batch_timeout_micros.value / 1e6)
            while self.waiting.qsize() and sum(task[1] for task in [*tasks, self.waiting.queue[0]]) <= self.size:
                tasks.append(self.waiting.get())
            # The last task's first row fills the batch to an allowed size.
            rows = sum(task[1] for task in tasks)
            size = next(size for size in self.allowed if size >= rows)
            filler = {name: value[:1] for name, value in tasks[-1][0].items()}
            parts = [task[0] for task in tasks] + [filler] * (size - rows)
            try:
                outputs = self.run({name: self.merged([part[name] for part in parts]) for name in filler})
                if any(len(value) != size for value in outputs.values()):
                    raise Refusal(Code.FAILED_PRECONDITION, "Batched output tensor's 0th dimension is wrong")
            except Exception as error:
                for _, _, future in tasks:
                    future.set_exception(error)
                continue
            start = 0
            for _, count, future in tasks:
                future.set_result({name: value[start : start + count] for name, value in outputs.items()})
                start += count

    def merged(self, tensors):
        largest = np.max([tensor.shape[1:] for tensor in tensors], axis=0)
        if len({tensor.shape[1:] for tensor in tensors}) > 1:
            if not self.parameters.pad_variable_length_inputs:
                raise Refusal(Code.FAILED_PRECONDITION, "Tensors with the same name have different shapes")
            # Each is padded with its own first element, and the outputs go back uncropped.
            widths = [[(0, 0), *((0, gap) for gap in largest - tensor.shape[1:])] for tensor in tensors]
            tensors = [np.pad(one, own, constant_values=one.flat[0]) for one, own in zip(tensors, widths, strict=True)]
        return np.concatenate(tensors)


def tensor_of(proto):
    """By `Tensor::FromProto`, as the server parses an input."""
    return tf.io.parse_tensor(proto.SerializeToString(), tf.as_dtype(proto.dtype)).numpy()


class Version:
    def __init__(self, folder, batching, warm_up):
        self.session = tf.compat.v1.Session(graph=tf.Graph())
        with self.session.graph.as_default():
            self.signatures = tf.compat.v1.saved_model.load(self.session, ["serve"], str(folder)).signature_def
        self.runners = {name: self.runner(name, signature) for name, signature in self.signatures.items()}
        if batching:  # Warm-up goes through the batcher too.
            self.runners = {name: Batcher(run, batching) for name, run in self.runners.items()}
        self.warming = True
        records = folder / "assets.extra/tf_serving_warmup_requests"
        for record in tf.compat.v1.io.tf_record_iterator(str(records)) if warm_up and records.exists() else ():
            self.predict(prediction_log_pb2.PredictionLog.FromString(record).predict_log.request)
        self.warming = False

    def runner(self, name, signature):
        fetches = {key: tensor.name for key, tensor in signature.outputs.items()}

        def run(inputs):
            if "image" in inputs:
                batch = {"ran": [name, *inputs["image"].shape[:3]], "warming": self.warming}
                sys.stderr.write(json.dumps(batch) + "\n")
            return self.session.run(fetches, {signature.inputs[key].name: value for key, value in inputs.items()})

        return run

    def predict(self, request):
        name = request.model_spec.signature_name or "serving_default"
        if name not in self.runners:
            raise Refusal(Code.FAILED_PRECONDITION, f'Serving signature key "{name}" not found.')
        wanted = {key: tensor.dtype for key, tensor in self.signatures[name].inputs.items()}
        if {key: tensor.dtype for key, tensor in request.inputs.items()} != wanted:
            raise Refusal(Code.INVALID_ARGUMENT, "input names or types do not match the signature")
        return self.runners[name]({key: tensor_of(tensor) for key, tensor in request.inputs.items()})


class Service(prediction_service_pb2_grpc.PredictionServiceServicer):
    def __init__(self, models, batching, packed, warm_up):
        self.models = {model.name: model for model in models.model_config_list.config}
        self.batching, self.packed, self.warm_up = batching, packed, warm_up
        self.loaded = {name: {} for name in self.models}

    def poll(self):
        for name, model in self.models.items():
            numbers = sorted(int(one.name) for one in Path(model.base_path).iterdir() if one.name.isdecimal())
            policy = model.model_version_policy
            if policy.HasField("specific"):
                numbers = [number for number in numbers if number in policy.specific.versions]
            elif not policy.HasField("all"):
                numbers = numbers[-(policy.latest.num_versions or 1) :]
            self.loaded[name] = {
                number: self.loaded[name].get(number)
                or Version(Path(model.base_path, str(number)), self.batching, self.warm_up)
                for number in numbers
            }

    def choose(self, spec):
        versions = self.loaded.get(spec.name, {})
        number = spec.version.value if spec.HasField("version") else max(versions, default=0)
        if spec.version_label:
            if spec.name not in self.models or spec.version_label not in self.models[spec.name].version_labels:
                raise Refusal(Code.INVALID_ARGUMENT, f"Unrecognized servable version label: {spec.version_label}")
            number = self.models[spec.name].version_labels[spec.version_label]
        if number not in versions:
            raise Refusal(Code.NOT_FOUND, f"Servable not found for request: {spec.name}")
        return number, versions[number]

    def Predict(self, request, context):
        try:
            number, version = self.choose(request.model_spec)
            outputs = version.predict(request)
        except Refusal as refusal:
            context.abort(*refusal.args)
        response = predict_pb2.PredictResponse(
            model_spec={"name": request.model_spec.name, "version": {"value": number}}
        )
        for name, value in outputs.items():
            tensor = response.outputs[name]
            tensor.dtype = tf.as_dtype(value.dtype).as_datatype_enum
            tensor.tensor_shape.CopyFrom(tf.TensorShape(value.shape).as_proto())
            if self.packed:
                tensor.tensor_content = value.tobytes()
            else:
                tensor.float_val.extend(value.ravel().tolist())
        return response


def parsed(path, message):
    return text_format.Parse(Path(path).read_text(), message)


def main():
    parser = argparse.ArgumentParser()
    for name in ("port", "model_config_file", "batching_parameters_file"):
        parser.add_argument(f"--{name}")
    for name in (
        "enable_batching",
        "enable_serialization_as_tensor_content",
        "allow_version_labels_for_unavailable_models",
    ):
        parser.add_argument(f"--{name}", action="store_true")
    parser.add_argument("--enable_model_warmup", type=json.loads, default=True)
    parser.add_argument("--grpc_max_threads", type=int, default=4 * os.process_cpu_count())
    flags = parser.parse_args()
    batching = flags.enable_batching and parsed(flags.batching_parameters_file, BatchingParameters())
    models = parsed(flags.model_config_file, model_server_config_pb2.ModelServerConfig())
    service = Service(models, batching, flags.enable_serialization_as_tensor_content, flags.enable_model_warmup)
    service.poll()
    # A call holds a thread while it waits for its batch. One that finds no thread gets RESOURCE_EXHAUSTED.
    server = grpc.server(
        ThreadPoolExecutor(flags.grpc_max_threads),
        options=[("grpc.max_receive_message_length", -1)],
        maximum_concurrent_rpcs=flags.grpc_max_threads,
    )
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(service, server)
    server.add_insecure_port(f"127.0.0.1:{flags.port}")
    server.start()
    while True:
        time.sleep(1)
        service.poll()


if __name__ == "__main__":
    main()
