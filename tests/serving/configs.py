"""The fields that we use of two server configs, whose classes `tensorflow-serving-api` leaves out."""

from fcn_text.client.backends.protocol import declare

_COUNTS = ("max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads")
_CLASSES = declare(
    {
        "Count": [("value", 1, "int64")],
        "Batching": [
            *((name, n, "Count") for n, name in enumerate(_COUNTS, 1)),
            ("allowed_batch_sizes", 6, "*int64"),
            ("pad_variable_length_inputs", 7, "bool"),
        ],
        "Prometheus": [("enable", 1, "bool"), ("path", 2, "string")],
        "Monitoring": [("prometheus_config", 1, "Prometheus")],
    }
)
BatchingParameters, MonitoringConfig = _CLASSES["Batching"], _CLASSES["Monitoring"]
