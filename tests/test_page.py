"""report.html in a real browser."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.project import CELLS, LM, PLUS
from tgvae.files import read_json, sha256, write_json
from tgvae.metrics.record import Record
from tgvae.pipeline import paths
from tgvae.pipeline.resolving import read_config, resolve
from tgvae.report.page import render
from tgvae.report.results import Results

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


def test_a_number_leads_to_its_source(browser, project, study):
    browser.get((study / "report.html").as_uri())
    assert browser.find_element(By.TAG_NAME, "h2").text == "Verdicts"
    assert browser.execute_script("return [...document.images].map(i => i.naturalWidth > 0)") == [True] * 5
    dead = "return [...document.links].map(a => a.hash.slice(1)).filter(id => !document.getElementById(id))"
    assert set(browser.execute_script(dead)) == {"-"}  # which closes a panel
    assert browser.get_log("browser") == []

    ppl = Record.load(study / f"records/{LM}.json").score("ppl").value
    browser.find_element(By.ID, "table3").find_element(By.LINK_TEXT, f"{ppl:.1f}").click()
    panel = browser.find_element(By.CSS_SELECTOR, "aside:target")
    assert f"{ppl:.6g}" in panel.text
    panel.find_element(By.LINK_TEXT, LM).click()
    assert sha256(next(project.data.glob("*.whl")))[:10] in browser.find_element(By.ID, f"cell-{LM}").text


def test_markup_stays_text_and_a_rerun_stands_beside_the_reference(browser, project, study, tmp_path):
    record = read_json(study / f"records/{PLUS}.json")
    record["topics"][0][:5] = MARKUP
    record["examples"][1]["sentences"][0] = " ".join(MARKUP)
    for score in record["scores"]:
        score["value"] += 2 * (score["metric"] == "ppl")
    write_json(tmp_path / "rerun.json", record)
    settings = resolve(
        read_config([project.folder / "config.yaml", project.folder / "tiny.yaml"]), "tiny"
    ).page
    reference = [study / paths.RECORD.format(cell=cell) for cell in CELLS]
    results = Results.load(settings, [tmp_path / "rerun.json", reference[0]])
    (tmp_path / "report.html").write_text(render("tiny", results, Results.load(settings, reference), [], []))

    browser.get((tmp_path / "report.html").as_uri())
    assert browser.find_elements(By.CSS_SELECTOR, "script, img") == []
    for part in ("topics", "table5", "table8"):
        assert all(word in browser.find_element(By.ID, part).text for word in MARKUP)
    lines = [line for line in browser.find_element(By.ID, "rerun").text.splitlines() if " ppl " in line]
    assert [line.split()[-1] for line in lines] == ["none", "+2.0"]
