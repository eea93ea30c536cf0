"""report.html in a real browser."""

import os
import shutil

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.project import CELLS, LM, PLUS, ROOT, TGVAE
from tgvae.config.report import Dataset, Page
from tgvae.files import sha256
from tgvae.metrics.record import Record
from tgvae.pipeline import paths
from tgvae.pipeline.resolving import read_config, resolve
from tgvae.report.page import render
from tgvae.report.results import Results

STYLE = ROOT / "tgvae/report/templates/page.css"
MARKUP = [
    "<script>document.title='run'</script>",
    "<img/src=x/onerror=alert(1)>",
    "</table>",
    "{{7*7}}",
    "&amp;",
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs Chromium and chromedriver")
    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-background-networking disable-component-update window-size=1280,900"
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


def visit(browser, path, width=1280, media="screen", fragment=""):
    size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
    browser.get("about:blank")
    browser.get(path.as_uri() + fragment)


def all_of(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def press(browser, key):
    ActionChains(browser).send_keys(key).perform()


@pytest.fixture
def rebuilt(project, study, tmp_path):
    """Writes the tiny study's page from other records, and returns its path."""
    config = read_config([project.folder / "config.yaml", project.folder / "tiny.yaml"])
    settings = resolve(config, "tiny").page

    def write(records, reference=(), others=()):
        cells = list(dict.fromkeys(record.cell for record in records))
        page = settings.model_copy(update={"cells": cells})
        text = render("tiny", Results(page, records), Results(page, list(reference)), [], [], list(others))
        (tmp_path / "report.html").write_text(text, "utf-8")
        return tmp_path / "report.html"

    write.records = {cell: Record.load(study / paths.RECORD.format(cell=cell)) for cell in CELLS}
    return write


def with_ppl(record, factor, seed=1):
    scores = [
        s._replace(value=s.value * factor, parts=tuple(np.add(s.parts, np.log(factor))))
        if s.metric == "ppl"
        else s
        for s in record.scores
    ]
    return record.model_copy(update={"scores": scores, "cell": record.cell.model_copy(update={"seed": seed})})


def test_it_opens_with_a_summary_and_has_the_papers_order(browser, study):
    visit(browser, study / "report.html")
    assert "decides none of the paper's claims" in all_of(browser, "h2 + p")[0].text
    assert all_of(browser, "a[href*=N19-1015]")
    numbers = [link.text for link in all_of(browser, "figcaption a")]
    assert len(numbers) == len(set(numbers)) == len(all_of(browser, "figure"))
    assert [n for n in numbers if "S" not in n] == [*(f"Table {n}" for n in (1, 2, 3, 4, 5, 8)), "Figure 2"]
    assert set(browser.execute_script("return [...document.images].map(i => i.naturalWidth)")) == {720}
    assert "More topics help" in all_of(browser, ".untested")[0].text
    dead = """return [...document.querySelectorAll('[href^="#"], [commandfor]')]
        .map(e => e.getAttribute('commandfor') || e.hash.slice(1))
        .filter(id => !document.getElementById(id))"""
    assert browser.execute_script(dead) == []
    assert browser.get_log("browser") == []


def test_the_keyboard_leads_from_a_number_to_its_source_and_back(browser, project, study):
    visit(browser, study / "report.html")
    record = Record.load(study / f"records/{LM}.json")
    number = browser.find_element(By.ID, "table3-news-lm-ppl")
    number.send_keys(Keys.ENTER)
    assert f"{record.score('ppl').value:.6g}" in all_of(browser, "dialog[open]")[0].text
    press(browser, Keys.TAB)
    cell = browser.switch_to.active_element
    press(browser, Keys.ENTER)
    archive = next(project.data.glob("*.whl"))
    assert f"{archive.name} {sha256(archive)}" in browser.find_element(By.ID, f"cell-{LM}").text
    press(browser, Keys.ESCAPE)
    assert browser.switch_to.active_element == cell
    all_of(browser, "dialog[open] .close")[0].send_keys(Keys.ENTER)
    assert not all_of(browser, "dialog[open]") and browser.switch_to.active_element == number

    all_of(browser, "#table1 button")[0].click()
    assert f"{record.corpus['lm_vocab']:,} from" in all_of(browser, "dialog[open]")[0].text


def test_a_panel_enlarges_and_the_menu_does_not_scroll(browser, study):
    visit(browser, study / "report.html")
    for _ in all_of(browser, "nav a"):
        press(browser, Keys.TAB)
    assert browser.execute_script("return scrollY") == 0
    panel = all_of(browser, ".panels img")[0]
    width = panel.size["width"]
    panel.click()
    assert panel.size["width"] > 1.5 * width


@pytest.mark.parametrize(
    ("width", "media", "tables"),
    [
        (390, "screen", "#verdicts, #table5"),
        (1024, "screen", "#verdicts"),
        (1920, "screen", "figure"),
        (700, "print", "figure"),
    ],
)
def test_nothing_is_cut_off(width, media, tables, browser):
    """On a published report, whose words and tables have their real sizes."""
    visit(browser, ROOT / "results/reference/quick/report.html", width, media)
    browser.execute_script("document.querySelector('style').textContent = arguments[0]", STYLE.read_text())
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    cut = "return [...document.querySelectorAll(arguments[0])].filter(e => e.scrollWidth > e.clientWidth)"
    assert browser.execute_script(cut, f":is({tables}) .wide") == []
    assert min(panel.size["width"] for panel in all_of(browser, ".panels img")) > 320


def test_a_link_to_a_number_survives_a_rebuild_with_other_rows(browser, study, rebuilt):
    visit(browser, study / "report.html")
    link = "#table3-news-tgvae-plus-T3-ours-ppl"
    number = all_of(browser, link)[0].text
    assert all_of(browser, f'dialog a[href="{link}"]')
    visit(browser, rebuilt([rebuilt.records[PLUS]]), fragment=link)
    assert all_of(browser, ":target")[0].text == number


@pytest.mark.parametrize(
    ("factor", "conclusion", "marked"),
    [(1.01, "reproduces the published one", 0), (0.5, "1 of 6 scores lie beyond", 1)],
)
def test_a_rerun_gets_one_conclusion(factor, conclusion, marked, browser, rebuilt):
    reference = [rebuilt.records[LM], rebuilt.records[PLUS]]
    visit(browser, rebuilt([with_ppl(reference[0], factor), reference[1]], reference))
    assert conclusion in browser.find_element(By.ID, "summary").text
    assert ["lm ppl" in row.text for row in all_of(browser, "#rerun .off")] == [True] * marked
    assert "The published run was made at" in browser.find_element(By.ID, "rerun").text


def test_three_seeds_decide_and_one_shows_what_was_published(browser, rebuilt):
    published = [ROOT / "results/reference/flow/tables/findings.csv"]
    lm, tgvae = (rebuilt.records[cell] for cell in (LM, TGVAE))
    visit(browser, rebuilt([lm, tgvae], others=published))
    assert "prints a perplexity of" in browser.find_element(By.ID, "summary").text
    three = [with_ppl(r, f + seed / 1000, seed) for r, f in ((lm, 1), (tgvae, 0.5)) for seed in (1, 2, 3)]
    visit(browser, rebuilt(three, others=published))
    summary = browser.find_element(By.ID, "summary").text
    assert (
        "supported" in summary and "prints a perplexity of" not in summary and not all_of(browser, ".caution")
    )
    assert "±" in browser.find_element(By.ID, "table3-news-lm-ppl").text


def test_a_users_report_opens_with_topics_and_markup_stays_text(browser, rebuilt, project, tmp_path):
    record = rebuilt.records[PLUS].model_copy(deep=True)
    record.topics[0][:5] = MARKUP
    record.examples[1]["sentences"][0] = " ".join(MARKUP)
    record.portraits = [{"size": size, "place": [0, size], "documents": MARKUP} for size in (0.2, 0.5, 0.3)]
    own = Dataset(task="text", metric="ppl", is_users=True)
    results = Results(Page(cells=[record.cell], datasets={"news": own}, split="test", study="mine"), [record])
    (tmp_path / "own.html").write_text(
        render("mine", results, Results(results.report, []), [], [], []), "utf-8"
    )
    visit(browser, tmp_path / "own.html")
    assert all_of(browser, "section")[0].get_attribute("id") == "yours" and not all_of(browser, ".tally")
    assert [size.text for size in all_of(browser, "#yours .size")] == [
        f"{n}% of the text" for n in (50, 30, 20)
    ]
    assert all_of(browser, "script, img") == []
    for part in ("yours", "table5", "table8"):
        assert all(word in browser.find_element(By.ID, part).text for word in MARKUP)
