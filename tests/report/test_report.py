import json
import re
import shutil

import pytest

import hmmrec

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def report(corpora, model, call, tmp_path):
    lines = hmmrec.read_corpus(corpora / "test.tsv")
    rows = [f"{line.id}\t{line.path}\t{line.writer}\t{line.text}\n" for line in lines]
    rows[7] = f"{MARKUP}\t{lines[7].path}\t{MARKUP}\t{lines[7].text} {MARKUP}\n"
    (tmp_path / "test.tsv").write_text("".join(rows) + "lost\tabsent.png\t\tنص\n", "utf-8")
    (tmp_path / "other.tsv").write_text("".join(f"{line.id}\t{line.text[2:]}\n" for line in lines), "utf-8")
    call("report", model, "test.tsv", "--against", "other.tsv", "-o", "report.html")
    return tmp_path / "report.html"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


def test_its_figures_are_scores(report, model, call, tmp_path):
    call("decode", model, "test.tsv", "-o", "read.tsv")
    page = report.read_text("utf-8")
    for name in ("read.tsv", "other.tsv"):
        assert f"<td>{hmmrec.score(tmp_path / 'test.tsv', tmp_path / name).cer:.2f}<td>" in page
    assert MARKUP not in page and not re.search(r"https?:", page)


def test_in_a_browser(report, browser):
    page, events = browser.new_page(), []
    for name in ("dialog", "pageerror"):
        page.on(name, events.append)
    page.on("request", lambda request: request.url.startswith(("data:", report.as_uri())) or events.append(request))
    page.goto(report.as_uri())
    worst = page.locator("article").first
    assert worst.locator(".id").inner_text() == MARKUP and worst.locator(".systems > div").count() == 2
    assert worst.locator(".missed").count() and worst.locator("img").evaluate("image => image.naturalWidth") > 100
    first, second, *_ = (box.bounding_box() for box in worst.locator(".box").all())
    words = [word.bounding_box() for word in worst.locator("ruby").all()]
    assert first["x"] > second["x"] and words[0]["x"] > words[1]["x"] and not events
    page.fill("#find", "lost")
    assert page.locator("article").count() == 1 and "cannot read" in page.locator("article").inner_text()


def test_ten_thousand_lines_show_a_few_at_a_time(report, browser):
    text = report.read_text("utf-8")
    data = re.search(r'id="data">(.*?)</script>', text, re.DOTALL)[1]
    many = [line | {"id": f"n{n}."} for n, line in enumerate((json.loads(data) * 500)[:10_000])]
    report.write_text(text.replace(data, json.dumps(many).replace("<", "\\u003c")), "utf-8")
    (page := browser.new_page()).goto(report.as_uri())
    page.select_option("#order", "corpus")
    page.click("#next")
    assert page.locator("article").count() == 50 and page.inner_text("#shown") == "51 to 100 of 10000"
    page.fill("#find", "n9999.")
    assert page.locator(".id").all_inner_texts() == ["n9999."]


def test_pages_are_reported_with_their_boxes(export, model, call):
    data = re.search(r'id="data">(.*?)</script>', call("report", model, export), re.DOTALL)[1]
    boxes = json.loads(data)[0]["boxes"]
    assert len(boxes) > 2 and boxes[0][0] > 500 > boxes[-1][0] and all(box[2] > 20 and box[3] > 100 for box in boxes)
