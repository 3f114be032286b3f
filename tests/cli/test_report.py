"""The HTML report: its counts, its size, and how a browser shows it."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from affspace import Analyzer
from affspace.cli import main
from affspace.cli.tables import lines

MARKUP = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">{{7*7}}"
ROWS = [
    *[("North", f"The nurse was wonderful on day {i}") for i in range(20)],
    *[("north ", f"The food was lovely on day {i}") for i in range(10)],
    *[("South", f"The food was disgusting on day {i}") for i in range(25)],
    ("South", "I came on Tuesday"),
    ("South", " "),
    (MARKUP, f"😀 Terrible parking {MARKUP}"),
    ("W" * 200, "An awful " + "w" * 900),
]


@pytest.fixture(scope="module")
def report(tmp_path_factory, as_csv):
    folder = tmp_path_factory.mktemp("report")
    (folder / "in.csv").write_bytes(as_csv([("ward", "<b>text"), *ROWS]).encode())
    options = ["-c", "<b>text", "--group", "WARD", "--categories", "patient"]
    assert main(["analyze", str(folder / "in.csv"), *options, "-o", str(folder / "r.html")]) == 0
    return folder / "r.html"


def section(page, name):
    """The words of one section, without its quotes."""
    page = re.sub("<blockquote>.*?</blockquote>", "", page, flags=re.DOTALL)
    html = page.split(f'<section id="{name}">')[1].split("</section>")[0]
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def test_the_findings_count_the_comments(report):
    page = report.read_text("utf-8")
    labels = Counter(Analyzer().table([text for _, text in ROWS if text.strip()])["label"])
    for label, n in labels.items():
        assert f"{n / labels.total():.0%} {label} {n} " in section(page, "overall")
    assert "Rows left blank: 1." in page
    assert "Most complaints food (25)" in section(page, "overall")
    assert "Most criticised food 25 of 35" in section(page, "aspects")
    assert "Most praised nurse 20 of 20" in section(page, "aspects")
    groups = section(page, "groups")
    assert "South 26 comments 96% negative , 0% positive ▲ more negative" in groups
    assert groups.index("South") < groups.index("North 30 comments")
    assert "disgust" in section(page, "emotions")


def test_the_responsible_words_are_marked_and_markup_stays_text(report):
    page = report.read_text("utf-8")
    assert '<b>food</b> was <mark class="negative">disgusting</mark>' in page
    assert '<mark class="negative">Terrible</mark>' in page
    assert "<script" not in page and "<img" not in page and "<b>text" not in page


def test_counts_do_not_depend_on_batches_and_the_page_does_not_grow(analyze, monkeypatch):
    def page(n):
        rows = (
            f"site {i % 50},The thing{i} was {('great', 'awful')[i % 3 > 0]}\n" for i in range(n)
        )
        assert not analyze("site,text\n" + "".join(rows), "--group", "site", "-o", "r.html").status
        return Path("r.html").read_text("utf-8")

    whole = page(600)
    assert len(page(30_000)) < 1.1 * len(whole)
    monkeypatch.setattr(lines, "BATCH_BYTES", 2000)
    for name in ("overall", "groups"):
        assert section(page(600), name) == section(whole, name)


def test_too_many_groups_are_refused(analyze):
    content = "id,text\n" + "".join(f"{i},good\n" for i in range(10_001))
    assert "10,000 different" in analyze(content, "--group", "id", "-o", "r.html").error


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("width", [320, 1200])
def test_in_a_browser_it_fits_runs_nothing_and_fetches_nothing(browser, report, width):
    page = browser.new_page(viewport={"width": width, "height": 700})
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.goto(report.as_uri())
    quote = page.locator("#groups blockquote").first
    assert not quote.is_visible()
    page.locator("#groups summary").first.click()
    assert quote.is_visible()
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert MARKUP in page.inner_text("main") and page.title() == "What people said: in.csv"
    assert (requests, messages) == ([report.as_uri()], [])

    def style(selector, name):
        return page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")

    # Without colour, stripes and the shape of the underline tell the sides apart.
    assert style("i.negative", "backgroundImage") != style("i.positive", "backgroundImage")
    underlines = {style(f"mark.{side}", "textDecorationStyle") for side in ("negative", "positive")}
    assert underlines == {"wavy", "solid"}
