import io
import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from fcn_text import images
from fcn_text.service import schema
from tests import pictures
from tests.machine import ROOT, free_port
from tests.service.running import serving

DEMO = ROOT / "docs/demo.jpg"
SIGN = pictures.sign()[0]


def saved(image, kind, pages=1, **options):
    more = {"save_all": True, "append_images": [image] * (pages - 1)} if pages > 1 else {}
    image.save(file := io.BytesIO(), kind, **more, **options)
    return file.getvalue()


PNG, PDF = saved(SIGN, "PNG"), saved(SIGN, "PDF", 2, resolution=200)


@pytest.fixture(scope="module")
def service():
    with serving("--max_bytes=1000000", "--max_pages=40", "--max_pixels=4000000", "--queue=12") as running:
        yield running


def unnamed(pages):
    return [page | {"image": None} for page in pages]


@pytest.mark.parametrize(
    "settings", [{}, {"level": "word"}, {"size": 320, "threshold": 0.5}, {"words": True}, {"size": "auto"}]
)
def test_the_answer_is_the_commands(settings, service, detect):
    expected = detect(DEMO, *(f"--{name}={value}" for name, value in settings.items()))
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # As curl calls it.
    answer = service.post("/v1/detect", DEMO.read_bytes(), params=settings, headers=form).json()
    assert expected[0]["boxes"]
    assert answer == {"pages": unnamed(expected)}


def test_an_uploaded_pdf_gives_each_page_as_the_description_says(service, detect, tmp_path):
    (tmp_path / "two.pdf").write_bytes(PDF)
    answer = service.post("/v1/detect?dpi=150&words=true", files={"file": ("two.pdf", PDF)}).json()
    assert [page["image"] for page in answer["pages"]] == ["two.pdf"] * 2
    assert unnamed(answer["pages"]) == unnamed(detect(tmp_path / "two.pdf", "--dpi=150", "--words"))
    assert schema.Pages.model_validate(answer, extra="forbid").pages[1].boxes[0].words


@pytest.mark.parametrize(("content", "kind"), [(PNG, "image/png"), (PDF, "application/pdf")], ids=["png", "pdf"])
def test_a_redacted_file_keeps_its_kind_and_is_the_librarys(content, kind, service, detector):
    copy = service.post("/v1/redact", content, params={"fill": "#ff0000"})
    assert copy.headers["Content-Type"] == kind
    expected = detector.redact(content, "#ff0000").content
    for ours, theirs in zip(images.pages(copy.content), images.pages(expected), strict=True):
        np.testing.assert_array_equal(ours.pixels(), theirs.pixels())
        assert (abs(ours.pixels() - np.array([255, 0, 0])).sum(-1) < 30).mean() > 0.05


def test_match_hides_only_the_lines_that_it_finds(service):
    pytest.importorskip("rapidocr")
    picture = saved(pictures.written((500, 200), [(20, 20, "Card 4521", 44), (20, 120, "Thank you", 44)])[0], "PNG")
    # Python's own `re` would take years over the first half of this on a long line.
    copy = service.post("/v1/redact", picture, params={"match": r"(.*)*!|\d{4}", "fill": "red"}).content
    red = (np.asarray(Image.open(io.BytesIO(copy))) == (255, 0, 0)).all(-1)
    assert (red[:100].mean() > 0.1, red[100:].any()) == (True, False)
    (page,) = service.post("/v1/detect?read=true", picture).json()["pages"]
    assert [box["text"] for box in page["boxes"]] == ["Card 4521", "Thank you"]


_REFUSED = {
    "nothing": ("/v1/detect", b"", 400, "empty"),
    "junk": ("/v1/detect", b"junk" * 9, 422, "not a picture"),
    "a path": ("/v1/detect", bytes(DEMO), 422, "not a picture"),
    "half a picture": ("/v1/redact", PNG[: len(PNG) // 2], 422, "damaged"),
    "a broken pdf": ("/v1/detect", b"%PDF-1.4 junk", 422, "damaged PDF"),
    "a threshold": ("/v1/detect?threshold=nan", PNG, 400, "threshold"),
    "a size": ("/v1/detect?size=big", PNG, 400, "size"),
    "a model": ("/v1/detect?model=/tmp", PNG, 400, "model"),
    "words of words": ("/v1/detect?level=word&words=true", PNG, 400, "words"),
    "a fill": ("/v1/redact?fill=plaid", PNG, 400, "plaid"),
    "a pattern": ("/v1/redact?match=(", PNG, 400, "RE2"),
    "a route": ("/v2/detect", PNG, 404, "Not Found"),
    "bytes": ("/v1/detect", bytes(1_000_001), 413, "1000000 bytes"),
    "unannounced bytes": ("/v1/detect", (bytes(100_000) for _ in range(11)), 413, "1000000 bytes"),
    "pixels": ("/v1/detect", saved(Image.new("1", (2001, 2000)), "PNG"), 413, "4 megapixels"),
    "enlarged pixels": ("/v1/detect?size=16384", PNG, 413, "4 megapixels"),
    "a thread of pixels": ("/v1/detect", saved(Image.new("1", (1, 70_000)), "PNG"), 413, "side"),
    "pages": ("/v1/redact", saved(Image.new("L", (9, 9)), "PDF", 41), 413, "41 pages"),
}


@pytest.mark.parametrize("case", _REFUSED)
def test_a_refusal_names_its_cause_and_searches_nothing(case, service):
    path, content, status, cause = _REFUSED[case]
    searched = service.metric("pages_total")
    answer = service.post(path, content)
    assert answer.status_code == status
    assert cause in answer.json()["error"]
    assert (service.metric("pages_total"), service.metric("queue_bytes")) == (searched, 0)


@pytest.mark.parametrize(
    "options",
    [
        {"files": [("file", PNG), ("file", PNG)]},
        {"files": {"file": PNG, "level": (None, "word")}},
        {"content": PNG, "headers": {"Content-Type": "multipart/form-data"}},
        {"content": b"--a\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=a"}},
    ],
)
def test_no_part_of_an_upload_is_dropped_in_silence(options, service):
    answer = service.post("/v1/detect", **options)
    assert answer.status_code == 400
    assert "multipart" in answer.json()["error"]


def test_too_long_a_body_is_refused_before_it_is_sent(service):
    assert service.begin(10**12).getresponse().status == 413


@pytest.mark.parametrize(
    ("count", "first", "gauge"), [(12, b"", ("queue_requests", 12)), (8, bytes(999_999), ("queue_bytes", 7_999_992))],
    ids=["requests", "bytes"],
)  # fmt: skip
def test_a_full_queue_says_when_to_retry_and_then_empties(count, first, gauge, service):
    waiting = [service.begin(1_000_000, first) for _ in range(count)]
    service.wait_until(*gauge)
    answer = service.post("/v1/detect", PNG)
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
    assert service.session.get(f"{service.url}/healthz").json() == {"status": "ok"}
    for connection in waiting:
        connection.close()
    service.wait_until("queue_requests", 0)
    assert service.post("/v1/detect", PNG).ok


def test_requests_at_once_each_get_their_own_answer(service):
    sent = [(f"/v1/detect?level={level}", one) for level in ("line", "word") for one in (PNG, PDF, DEMO.read_bytes())]
    alone = [service.post(*one).content for one in sent]
    with ThreadPoolExecutor(12) as pool:
        assert [answer.content for answer in pool.map(lambda one: service.post(*one), sent * 2)] == alone * 2
    assert len(set(alone)) == 6
    assert service.metric('request_seconds_count{route="/v1/detect",status="200"}') >= 18


def test_work_stops_when_its_client_has_gone(service):
    searched, long = service.metric("pages_total"), saved(SIGN.convert("L"), "PDF", 40, resolution=100)
    connection = service.begin(len(long), long)
    service.wait_until("queue_bytes", len(long))
    connection.close()
    service.wait_until("queue_requests", 0)
    assert service.metric("pages_total") < searched + 40


def test_sigterm_lets_a_request_finish_and_a_stalled_one_time_out():
    with serving("--upload_timeout=3") as service:
        running, stalled = service.begin(len(PDF), PDF[:9]), service.begin(9)
        service.wait_until("queue_requests", 2)
        service.process.send_signal(signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            service.process.wait(0.5)
        running.send(PDF[9:])
        assert [len(page["boxes"]) for page in json.load(running.getresponse())["pages"]] == [3, 3]
        assert stalled.getresponse().status == 408
        assert (service.process.wait(60), service.process.stderr.read()) == (128 + signal.SIGTERM, "")


def test_a_model_server_that_is_down_gives_503():
    with serving(f"--server=127.0.0.1:{free_port()}", "--retries=0") as service:
        answer = service.post("/v1/detect", PNG)
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
    assert "UNAVAILABLE" in answer.json()["error"]


def test_a_port_in_use_an_empty_host_and_a_missing_extra_each_get_one_line(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = cli("serve", f"--port={taken.getsockname()[1]}")
    assert (status, err.count("\n"), "cannot listen" in err) == (1, 1, True)
    assert cli("serve", "--host=")[0] == 2
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert ".[serve]" in cli("serve")[2]


def test_schemathesis_finds_no_fault(service, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", f"--checks={checks}"]
    command += ["--max-examples=20", "--seed=0", "--phases=fuzzing"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 3" in done.stdout
