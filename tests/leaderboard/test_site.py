"""The site, from disk, in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import harness
from harness.support.terminal import plain


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page, faults = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.dismiss()))
        page.on("requestfailed", lambda request: faults.append(request.url))
        yield page
        assert not faults


def test_from_a_cell_or_a_category_down_to_its_examples(page, real_data, command):
    outputs = real_data / "outputs"
    harness.score(outputs / "summarization/codebert.ruby.test.output", "ruby-summ", name="released", data_dir=real_data)
    translations = outputs / "translation/transcoder.java-to-python.jsonl"
    executed = harness.score(translations, "java-to-python", name="transcoder", limit=40, data_dir=real_data)
    settings = {
        "steps": 4,
        "multilingual_steps": 2,
        "mlm_steps": 2,
        "languages": "ruby,php",
        "beam": 1,
        "valid_examples": 2,
    }
    harness.attention(harness.run("advfusion", "ruby-summ", preset="tiny", settings=settings, data_dir=real_data))
    assert command("leaderboard", "--html", "site", "--no-floors").returncode == 0
    page.goto(Path("site/index.html").resolve().as_uri())

    first = page.locator("section").first
    names = first.locator("tbody .name")
    expect(names).to_contain_text(["released", "advfusion"])
    first.get_by_role("button", name="System").click()
    expect(names).to_contain_text(["advfusion", "released"])
    first.get_by_role("button", name="Ruby").click()
    expect(names).to_contain_text(["released", "advfusion"])
    expect(first.locator(".intervals hr")).to_have_count(2)
    expect(page.locator("section.published")).to_contain_text("16.53")

    first.get_by_role("link", name="12.27").click()
    expect(page.locator("output")).to_have_text("1 to 20 of 1,261")
    expect(page.locator("article .keyword").first).to_have_text("def")
    page.get_by_label("Order").select_option("Best first")
    expect(page.locator("article .tag").nth(1)).to_have_text(
        f"{max(harness.errors('released').breakdowns[0].scores):.2f}"
    )
    page.get_by_role("button", name="Next").click()
    expect(page.locator("output")).to_have_text("21 to 40 of 1,261")

    page.get_by_role("link", name="Errors").click()
    failures = [row for row in executed.rows() if row.get("category") == "TypeError"]
    page.locator("a[title^='runtime: TypeError']").click()
    expect(page.locator("article header b")).to_have_text([row["id"] for row in failures])
    expect(page.locator("article").first).to_contain_text(failures[0]["diagnostic"])

    page.get_by_role("link", name="Errors").click()
    page.get_by_role("link", name="advfusion").click()
    expect(page.locator(".chart")).to_have_count(5)
    page.get_by_role("link", name="Attention").click()
    page.wait_for_function("document.querySelector('img')?.naturalWidth > 0")


def test_names_and_predictions_stay_text(page, sample_dir, score, hostile):
    score("other", 0.5)
    harness.score([hostile] * 40, "ruby-summ", name=hostile, data_dir=sample_dir)
    page.goto(harness.leaderboard(floors=False).html("site").resolve().as_uri())
    assert page.locator("tbody .name").last.text_content() == plain(hostile)
    page.get_by_role("link", name="Errors").click()
    page.locator("a[title^='generic']").click()
    expect(page.locator("pre.prose").first).to_contain_text("<script>alert(1)</script><img src=x onerror=alert(1)>")
    expect(page.locator("img")).to_have_count(0)
    page.get_by_label("Search").fill("no such text")
    expect(page.locator("output")).to_have_text("None")


def test_no_runs_do_not_empty_a_site(score):
    score("mine")
    harness.leaderboard().html("site")
    before = sorted(Path("site").rglob("*"))
    with pytest.raises(harness.HarnessError):
        harness.leaderboard(runs_dir="elsewhere").html("site")
    assert sorted(Path("site").rglob("*")) == before


def test_a_rebuild_follows_the_runs_and_spares_other_files(score):
    kept, gone = score("kept"), score("gone", 0.5)
    harness.leaderboard(floors=False).html("site")
    Path("site/CNAME").write_text("mine")
    before = {path: path.stat().st_mtime_ns for path in Path("site/data").iterdir()}
    shutil.rmtree(gone.path)
    harness.leaderboard(floors=False).html("site")
    after = {path: path.stat().st_mtime_ns for path in Path("site/data").iterdir()}
    assert (len(before), len(after), len(list(Path("site").glob("run-*")))) == (5, 3, 1)
    assert after.items() <= before.items()
    assert Path("site/CNAME").exists()
    with pytest.raises(harness.HarnessError, match="holds other files"):
        harness.leaderboard(floors=False).html(kept.path)
