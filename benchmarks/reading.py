"""How well and how fast `read=True` reads receipts, against RapidOCR's own pipeline, which has the same recogniser.

It also tries to read what each redaction fill leaves.
"""

import collections
import time
from collections.abc import Callable, Iterable

import numpy as np
from absl import app, flags

from benchmarks import measure
from fcn_text import Detector, geometry, images, machine
from fcn_text.client import recognition
from fcn_text.geometry import Array

SPLIT = flags.DEFINE_enum("split", "test", ["test", "validation"], "of SROIE")
PICTURES = flags.DEFINE_list("pictures", ["0", "1000"], "the first picture, and the one after the last")
PARTS = flags.DEFINE_list("parts", ["peer", "fills"], "what to measure")


def bag(texts: Iterable[str]) -> collections.Counter[str]:
    """SROIE's labels are in capitals."""
    return collections.Counter(" ".join(texts).upper().split())


def peer(precision: str) -> Callable[[Array], Iterable[str]]:
    rapidocr = recognition.import_rapidocr()
    settings = {f"{part}.engine_type": rapidocr.EngineType.OPENVINO for part in ("Det", "Cls", "Rec")}
    settings |= {"Global.log_level": "critical", "EngineConfig.openvino.inference_precision_hint": precision}
    engine = rapidocr.RapidOCR(params=settings)
    return lambda pixels: getattr(engine(np.ascontiguousarray(pixels[..., ::-1])), "txts", None) or ()


def _against_peer(detector: Detector, examples: measure.Examples) -> None:
    """They take turns at each picture, so that the machine's other work falls on all alike."""
    readers = {"fcn-text": lambda pixels: detector.detect(pixels).texts or (), "RapidOCR": peer("f32")}
    if machine.has_bfloat16():
        readers["RapidOCR in bfloat16"] = peer("bf16")
    totals = {name: np.zeros(4) for name in readers}
    for read in readers.values():
        read(examples[0][0])
    for pixels, labels in examples:
        wanted = bag(shape.text for shape in labels if not shape.ignore)
        for name, read in readers.items():
            start = time.perf_counter()
            found = bag(read(pixels))
            totals[name] += (found & wanted).total(), found.total(), wanted.total(), time.perf_counter() - start
    measure.header(f"{len(examples)} receipts", "right", "read", "labelled", "word F", "seconds a receipt")
    for name, (right, given, labelled, seconds) in totals.items():
        f = 2 * right / (given + labelled)
        measure.row(name, int(right), int(given), int(labelled), f, seconds / len(examples))


def _after_redaction(detector: Detector, examples: measure.Examples) -> None:
    left: dict[str, list[str]] = {fill: [] for fill in ("black", "blur", "pixelate")}
    for pixels, labels in examples:
        found = detector.replace(read=False).detect(pixels)
        for fill, words in left.items():
            read = detector.detect(images.encode(found.redact(fill), ".jpg"))
            # Only at a label's own place: the babble that is read in a dashed rule holds short words by chance.
            for i, j in geometry.overlaps([shape.points for shape in labels], read.quads):
                words += bag([labels[i].text]) & bag([read[j].text or ""])
    measure.header("fill", "labelled words read afterwards")
    for fill, words in left.items():
        measure.row(fill, f"{len(words)} {words}")


def main(_: list[str]) -> None:
    detector = Detector(measure.MODEL.value, read=True)
    examples = measure.decoded("sroie", SPLIT.value)[slice(*map(int, PICTURES.value))]
    for part in PARTS.value:
        {"peer": _against_peer, "fills": _after_redaction}[part](detector, examples)


if __name__ == "__main__":
    app.run(main)
