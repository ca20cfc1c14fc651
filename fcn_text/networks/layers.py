"""The small pieces that every network is made of. Each layer is named, as weights are stored by name."""

import keras
from keras import KerasTensor, layers, ops

# ImageNet's statistics, over all three channels: scaling each by its own would cost XNNPACK a seventh of its time.
MEAN, DEVIATION = 114.5, 57.6


class _Inside(layers.Layer):
    """1 where a feature map's cell lies within its image's own size, and 0 in the padding."""

    def call(self, x: KerasTensor, image: KerasTensor, size: KerasTensor) -> KerasTensor:
        (_, height, width, _), stride = ops.shape(x), ops.shape(image)[1] // ops.shape(x)[1]
        rows = ops.arange(height, dtype="int32")[None] * stride < size[:, :1]
        columns = ops.arange(width, dtype="int32")[None] * stride < size[:, 1:]
        return ops.cast(ops.logical_and(rows[:, :, None, None], columns[:, None, :, None]), x.dtype)

    def compute_output_spec(self, x: KerasTensor, *_: KerasTensor) -> KerasTensor:
        return KerasTensor((*x.shape[:3], 1), self.compute_dtype)


class Frame:
    """A network's input: RGB images of any size, in 0..255.

    In a `padded` frame a batch's images differ in size, and each one's (height, width) comes as a second input.
    Zeroing the padding before every layer that reads neighbouring cells gives each image the maps it gets alone.
    """

    def __init__(self, padded: bool = False) -> None:
        self._image = keras.Input((None, None, 3), name="image")
        self._size = keras.Input((2,), dtype="int32", name="size") if padded else None
        self.inputs = [self._image, self._size] if padded else self._image
        self.normalised = layers.Rescaling(1 / DEVIATION, -MEAN / DEVIATION, name="normalise")(self._image)

    def mask_padding(self, x: KerasTensor) -> KerasTensor:
        return x if self._size is None else x * _Inside()(x, self._image, self._size)

    def enlarge(self, x: KerasTensor, factor: int) -> KerasTensor:
        """Bilinear upsampling, which repeats the image's own edge and not the padding."""
        stretch = layers.UpSampling2D(factor, interpolation="bilinear")
        if self._size is None:
            return stretch(x)
        inside = _Inside()(x, self._image, self._size)
        return stretch(x * inside) / ops.maximum(stretch(inside), 1e-3)


class Norm(layers.BatchNormalization):
    """Batch normalisation that trains through TensorFlow's fused kernel, which Keras leaves unused."""

    def call(self, inputs: KerasTensor, training: bool | None = None) -> KerasTensor:
        if not (training and self.trainable) or self.synchronized or keras.backend.backend() != "tensorflow":
            return super().call(inputs, training=training)
        import tensorflow as tf

        outputs, *moments = tf.compat.v1.nn.fused_batch_norm(inputs, self.gamma, self.beta, epsilon=self.epsilon)
        for moving, moment in zip((self.moving_mean, self.moving_variance), moments, strict=True):
            moving.assign(moving * self.momentum + moment * (1 - self.momentum))
        return outputs


def conv_norm(
    frame: Frame, x: KerasTensor, width: int, size: int, name: str, stride: int = 1, gain: float = 1.0
) -> KerasTensor:
    """Convolution and batch normalisation, padded evenly as the ImageNet weights expect. Gamma starts at `gain`."""
    if size > 1:
        x = frame.mask_padding(x)
    if stride > 1 and size > 1:
        x = layers.ZeroPadding2D(size // 2, name=f"{name}_pad")(x)
    padding = "same" if stride == 1 else "valid"
    x = layers.Conv2D(width, size, stride, padding, use_bias=False, name=f"{name}_conv")(x)
    return Norm(momentum=0.97, epsilon=1e-5, gamma_initializer=keras.initializers.Constant(gain), name=f"{name}_norm")(
        x
    )


class Nearest(keras.initializers.Initializer):
    """Starts a sub-pixel convolution as nearest-neighbour upsampling, so that it draws no checkerboard."""

    def __call__(self, shape: tuple[int, ...], dtype: str | None = None) -> KerasTensor:
        kernel = keras.initializers.LecunNormal()((*shape[:-1], shape[-1] // 4), dtype)
        return ops.tile(kernel, (1, 1, 1, 4))


def upsample(x: KerasTensor, width: int, name: str, bias: float = 0.0) -> KerasTensor:
    """Doubles the size by sub-pixel convolution: the one upsampling that XNNPACK runs at free sizes."""
    start = keras.initializers.Constant(bias)
    x = layers.Conv2D(4 * width, 1, kernel_initializer=Nearest(), bias_initializer=start, name=name)(x)
    return ops.depth_to_space(x, 2)
