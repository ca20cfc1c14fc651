"""One self-contained HTML page that shows where a detector fails."""

import base64
import html
import math
from pathlib import Path

import numpy as np

from fcn_text import geometry, images, resample
from fcn_text.client import drawing
from fcn_text.evaluation import scores
from fcn_text.evaluation.protocols import Match

_WORST = 24
_WORST_HEADING = "<h2>The worst pictures</h2><p>"
_HEIGHTS = (0, 8, 12, 16, 24, 32, 48, 64, 128, math.inf)
_ANGLES = (0, 5, 15, 30, 45, 60, 75, 90.1)
_MISSED, _FALSE, _RIGHT = (255, 160, 0), (230, 30, 120), (0, 170, 230)
_STYLE = """body{font:15px system-ui,sans-serif;margin:2em auto;max-width:1200px;padding:0 1em;color:#222}
main{display:flex;flex-wrap:wrap;gap:1em 3em}td{padding:2px 8px;text-align:right}meter{width:140px}
figure{display:inline-block;margin:0 1em 1em 0;max-width:560px;vertical-align:top;overflow-wrap:anywhere}
img{max-width:100%}svg text{font-size:12px}"""


def _curve(matches: list[Match], score: scores.Score) -> str:
    def spot(one: scores.Score) -> tuple[float, float]:
        return round(40 + 260 * one.recall, 1), round(270 - 260 * one.precision, 1)

    seen = [shape.score for match in matches for shape in match.found]
    steps = np.unique(np.quantile(seen, np.linspace(0, 1, 60))) if seen else np.zeros(0)
    points = " ".join("{},{}".format(*spot(scores.total(matches, step))) for step in steps)
    grid = "".join(
        f'<path d="M{40 + 260 * tick} 10v260M40 {270 - 260 * tick}h260" stroke="#ddd"/>'
        f'<text x="{32 + 260 * tick}" y="286">{tick}</text><text x="18" y="{274 - 260 * tick}">{tick}</text>'
        for tick in (0, 0.2, 0.4, 0.6, 0.8, 1)
    )
    x, y = spot(score)
    return (
        f'<section><h2>Precision against recall</h2><svg width="320" height="305" role="img">{grid}'
        f'<polyline points="{points}" fill="none" stroke="#07a" stroke-width="2"/><circle cx="{x}" cy="{y}" r="4"/>'
        '<text x="115" y="302">recall (dot: this run)</text></svg></section>'
    )


def _bars(title: str, values: list[float], recalled: geometry.Array, edges: tuple[float, ...]) -> str:
    bins, rows = np.digitize(values, edges) - 1, []
    for index in np.unique(bins).tolist():
        own, (low, high) = recalled[bins == index], edges[index : index + 2]
        span = f"{low:.0f} to {high:.0f}" if math.isfinite(high) else f"{low} and up"
        rows.append(f'<tr><td>{span}<td><meter value="{own.mean():.3f}"></meter><td>{own.mean():.2f}<td>of {len(own)}')
    return f"<section><h2>Recall by {title}</h2><table>{''.join(rows)}</table></section>"


def _figure(path: Path, match: Match) -> str:
    picture = images.read(path)
    scale = min(900 / max(picture.width, picture.height), 1)
    pixels = resample.resize(
        picture.pixels(scale), math.ceil(picture.width * scale), math.ceil(picture.height * scale)
    ).copy()
    counts = []
    for shapes, chosen, colour in (
        (match.found, match.precise > 0, _RIGHT),
        (match.truths, match.recalled == 0, _MISSED),
        (match.found, match.precise == 0, _FALSE),
    ):
        drawing.outline(pixels, [shapes[index].points * scale for index in np.flatnonzero(chosen)], colour)
        counts.append(chosen.sum())
    encoded = base64.b64encode(images.encode(pixels, ".jpg")).decode()
    caption = f"{html.escape(str(path))}: {counts[1]} missed, {counts[2]} false"
    return f'<figure><img alt="" src="data:image/jpeg;base64,{encoded}"><figcaption>{caption}</figcaption></figure>'


def replaces_other_file(path: Path) -> bool:
    """Whether something other than an earlier report is at that path."""
    return path.exists() and not (path.is_file() and _WORST_HEADING.encode() in path.read_bytes())


def page(title: str, matches: dict[Path, Match], all_scores: list[Match]) -> str:
    """`matches` are at the run's threshold. `all_scores` are the same pictures' with no threshold, for the curve."""
    score = scores.total(list(matches.values()))
    outlines = [shape.points for match in matches.values() for shape in match.truths]
    recalled = np.concatenate([match.recalled for match in matches.values()])
    faults = {path: (1 - match.recalled).sum() + (1 - match.precise).sum() for path, match in matches.items()}
    worst = [path for path in sorted(faults, key=lambda path: -faults[path])[:_WORST] if faults[path]]
    key = ", ".join(
        f'<b style="color:rgb{colour}">{name}</b>'
        for name, colour in (("missed", _MISSED), ("false alarm", _FALSE), ("right", _RIGHT))
    )
    heights = [geometry.thickness(outline) for outline in outlines]
    angles = [abs(math.degrees(geometry.fit_rectangle(outline)[3])) for outline in outlines]
    return f"""<!doctype html><html lang="en"><meta charset="utf-8">
<title>{html.escape(title)}</title><style>{_STYLE}</style><h1>{html.escape(title)}</h1>
<p>Precision {score.precision:.3f}, recall {score.recall:.3f}, <b>F {score.f:.3f}</b>:
{score.detections} boxes for {score.labels} labels in {score.images} pictures.</p>
<main>{_curve(all_scores, score)}
{_bars("text height, pixels", heights, recalled, _HEIGHTS)}
{_bars("angle, degrees", angles, recalled, _ANGLES)}</main>
{_WORST_HEADING}{key}</p>
{"".join(_figure(path, matches[path]) for path in worst)}</html>
"""
