"""Precision, recall and F, from counts summed over a set."""

from dataclasses import dataclass

from fcn_text.evaluation.protocols import Match


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f: float
    images: int
    labels: int
    detections: int


def total(matches: list[Match], threshold: float = -float("inf")) -> Score:
    """The set's score. A threshold drops weaker detections without matching anew, which is near enough for a curve."""
    labels = sum(len(match.truths) for match in matches)
    credits = [
        credit
        for match in matches
        for credit, shape in zip(match.precise.tolist(), match.found, strict=True)
        if shape.score >= threshold
    ]
    recalled = sum(float(match.recalled[match.recalled_at >= threshold].sum()) for match in matches)
    precision = sum(credits) / len(credits) if credits else float(not labels)
    recall = recalled / labels if labels else 1.0
    f = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return Score(precision, recall, f, len(matches), labels, len(credits))
