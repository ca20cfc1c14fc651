"""A short run, as one worker or on several logical devices, that prints hashes of what each replica had."""

import hashlib
import json
import sys

import tensorflow as tf

from fcn_text.training import batches, fit, publish, run, sources
from fcn_text.training.recipe import Recipe

network, devices, data, output = sys.argv[1:]
processor = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(processor, [tf.config.LogicalDeviceConfiguration()] * int(devices))
crops, original = [], batches.Feed.batches


def recorded(*arguments):
    stream = original(*arguments)
    crops.append(hashlib.sha256(next(stream.as_numpy_iterator())[0]).hexdigest())
    return stream


batches.Feed.batches = recorded
publish._CALIBRATION_CROPS = 8
recipe = Recipe(output, (data,), "line", network=network, width=0.06, crop=64, batch=2, steps=3)
model = run.train(recipe, sources.gather(recipe))
copies = zip(*(variable.value.values for variable in model.weights), strict=True)
weights = [hashlib.sha256(b"".join(part.numpy().tobytes() for part in copy)).hexdigest() for copy in copies]
print(json.dumps({"weights": weights, "crops": crops, "steps": fit.steps_done(model)}))
