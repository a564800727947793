import re
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

from rumorgraph.sandbox import World
from rumorgraph.validation.report import Section, Table
from tests.validation.worlds import simulated

MARKUP = '</svg><script>document.title="ran"</script><img src=x onerror=alert(1)> {{ 7*7 }}'
QUIET = """
    --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync
"""


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """Of a world that leaks, where every story's text is markup."""
    folder = tmp_path_factory.mktemp("world")
    workspace = simulated(folder, stories=150, leaks=("publisher",))
    stories = workspace.sql("SELECT story_id FROM stories")
    with workspace.store.transaction("import") as change:
        change.observe("stories", [row | {"title": f"{MARKUP} @ann.example"} for row in stories])
    workspace.build("propagation", split="random")
    added = Section(MARKUP, [MARKUP, Table([{MARKUP: MARKUP}], MARKUP)])
    with patch("rumorgraph.workspace.validating._report_sections", return_value=[added]):
        return workspace.validate("propagation", models="features", seeds=1)


def test_the_page_is_whole_in_itself_and_text_stays_text(result):
    page = Path(result["report"]).read_text()
    tags = set(re.findall(r"<(\w+)", page))
    assert not tags & {"script", "img", "link", "a", "iframe"}
    assert page.count("&lt;script&gt;") >= 9  # five in the added section, and four cascades
    assert "did:" not in page and "ann.example" not in page  # no account is named


def test_unlabelled_graphs_get_a_report_that_says_so(workspace):
    World(stories=5).fill(workspace.store)
    with workspace.store.transaction("label") as change:
        change.replace("computed_labels", [])
    workspace.build("propagation")
    page = Path(workspace.validate("propagation")["report"]).read_text()
    assert "no story has both a label and a side" in page


@pytest.mark.real
@pytest.mark.parametrize("width", [1000, 400])
def test_in_chromium(result, width):
    from playwright.sync_api import sync_playwright

    address, events = Path(result["report"]).as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET.split()
        )
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(address)
        assert events == [address]
        assert page.title() == "propagation: rumorgraph validation"
        verdict = page.locator("#verdict")
        assert verdict.inner_text().startswith("This dataset leaks through publisher")
        assert verdict.bounding_box()["y"] < 200
        assert "simulated" in page.inner_text("body")
        assert page.locator("h2").all_inner_texts() == [
            "What was kept", "The classes", "Probes beside models", "A few cascades",
            "The follow network", MARKUP,
        ]  # fmt: skip
        assert page.locator("figcaption").first.inner_text().startswith(MARKUP)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        # Every drawing has something in it, and none spills over its frame.
        frames = page.evaluate("""[...document.querySelectorAll("figure > svg")].map(svg => {
            const box = svg.getBBox(), frame = svg.viewBox.baseVal;
            return box.width > 50 && box.x > -4 && box.x + box.width < frame.width + 4
                && box.y + box.height < frame.height + 4;
        })""")
        assert frames == [True] * 10
        browser.close()
