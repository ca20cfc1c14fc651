"""From a picture to boxes. Runs without TensorFlow."""
