"""A short run, as one worker or on several logical devices, that prints hashes of what each replica had."""

import hashlib
import json
import sys

import tensorflow as tf

from fcn_text.training import fit, run, sources, tasks
from fcn_text.training.recipe import Recipe

devices, data, output = sys.argv[1:]
processor = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(processor, [tf.config.LogicalDeviceConfiguration()] * int(devices))
crops, examples = [], tasks.Task.examples


def recorded(*arguments):
    made = examples(*arguments)
    crops.append(hashlib.sha256(made["image"]).hexdigest())
    return made


tasks.Task.examples = recorded
recipe = Recipe(output, (data,), "line", width=0.06, crop=64, batch=2, steps=3)
model = run.train(recipe, sources.gather(recipe))
copies = zip(*(variable.value.values for variable in model.weights), strict=True)
weights = [hashlib.sha256(b"".join(part.numpy().tobytes() for part in copy)).hexdigest() for copy in copies]
print(json.dumps({"weights": weights, "crops": crops[1:9], "steps": fit.steps_done(model)}))
