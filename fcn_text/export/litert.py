"""Converts a network to int8 LiteRT, with free height and width."""

import contextlib
import io
import tempfile
import warnings
from collections.abc import Iterable, Iterator

import keras
import numpy as np
import tensorflow as tf

from fcn_text import machine, networks
from fcn_text.geometry import Array


def convert(model: keras.Model, outputs: list[str], crops: Iterable[Array]) -> bytes:
    """A float32 network as a LiteRT file, quantised as its architecture says.

    Calibrated ranges come from the (H, W, 3) uint8 training crops. Dynamic ones read no crop, and give float maps.
    """
    calibrated = networks.ARCHITECTURES[model.name].int8 == "calibrated"

    def samples() -> Iterator[list[Array]]:
        for crop in crops:
            sample = crop[None].astype(np.float32)
            sample[0, 0, :2] = [[0], [255]]  # The input's scale is calibrated too, and must come out as 1.
            yield [sample]

    archive = keras.export.ExportArchive()
    archive.track(model)
    image = tf.TensorSpec((1, None, None, 3), tf.float32 if calibrated else tf.uint8, "image")
    archive.add_endpoint("serve", networks.predictor(model, outputs), [image])
    with (
        tempfile.TemporaryDirectory() as folder,
        machine.hushed(),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        archive.write_out(folder, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, signature_keys=["serve"])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if not calibrated:
            return bytes(converter.convert())
        converter.representative_dataset = samples
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type, converter.inference_output_type = tf.uint8, tf.int8
        content = bytes(converter.convert())
        quantisation = tf.lite.Interpreter(model_content=content).get_input_details()[0]["quantization"]
    assert quantisation == (1.0, 0), quantisation
    return content
