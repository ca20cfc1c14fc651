"""Loads your own server from one client, and prints throughput and latency: python serving/load.py PICTURE..."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from absl import app, flags

import fcn_text
from fcn_text import images

SERVER = flags.DEFINE_string("server", "127.0.0.1:8500", "HOST:PORT")
MODEL = flags.DEFINE_string("model", "fast", "NAME[@VERSION|@LABEL]")
COUNT = flags.DEFINE_integer("count", 200, "how many pictures to send in all", 1)
CONCURRENCY = flags.DEFINE_integer("concurrency", 8, "how many are on their way at once", 1)


def main(arguments: list[str]) -> None:
    if len(arguments) < 2:
        raise app.UsageError("name at least one picture")
    pictures = [images.read(path).pixels() for path in arguments[1:]]
    detector = fcn_text.Detector(MODEL.value, server=fcn_text.Server(SERVER.value, retries=0))
    detector.detect(pictures[0])

    def seconds(number: int) -> float:
        start = time.perf_counter()
        try:
            detector.detect(pictures[number % len(pictures)])
        except fcn_text.ServerError:
            return np.nan
        return time.perf_counter() - start

    start = time.perf_counter()
    with ThreadPoolExecutor(CONCURRENCY.value) as pool:
        times = np.array(list(pool.map(seconds, range(COUNT.value))))
    rate = np.isfinite(times).sum() / (time.perf_counter() - start)
    p50, p99 = 1000 * np.nanpercentile(times, (50, 99))
    print(f"{rate:.1f} pictures a second, p50 {p50:.0f} ms, p99 {p99:.0f} ms, {np.isnan(times).sum()} failed")


if __name__ == "__main__":
    try:
        app.run(main)
    except fcn_text.Error as error:
        raise SystemExit(str(error)) from None
