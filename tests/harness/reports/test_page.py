"""The HTML report, in a real browser."""

import shlex
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

import wordbench
from wordbench import Results
from wordbench.engine.store import Store, write_step
from wordbench.engine.stored import stored_results
from wordbench.reports.page import Html
from wordbench.reports.page.charts import mark_front
from wordbench.reports.page.images import save_charts
from wordbench.results import Outcome

HOSTILE = "</script><img src=x onerror=window.ran=1>'\""
ALL_DRAWN = "!document.querySelector('.charts:not([hidden]) figure:not([data-width])')"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report offline. It must neither ask for anything nor complain."""
    page, troubles = browser.new_page(offline=True), []
    page.on("pageerror", troubles.append)
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or troubles.append(r.url))

    def show(html, width=1200):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_function(ALL_DRAWN)
        return page

    yield show
    page.close()
    assert not troubles


@pytest.fixture(scope="module")
def sweep(rows):
    """A sweep of two options, and a trainer that failed."""
    found = []
    for dim, name, level in [(9, "x", 0.3), (9, "y", 0.5), (10, "x", 0.2), (10, HOSTILE, 0.4)]:
        variant, params = f"a[dim={dim},name={name}]", {"dim": dim, "name": name}
        found += rows(variant, "accuracy", [level, level + 0.01], params=params)
        found += rows(
            variant, f"accuracy:{HOSTILE}", [level], params=params, section=HOSTILE, headline=False
        )
        found += rows(variant, "train_seconds", [dim * level] * 2, params=params)
        found += rows(variant, "peak_rss_mb", [dim * 10.0] * 2, params=params)
    return Results(found + rows("broken", "train_seconds", [HOSTILE], log=f"Traceback {HOSTILE}"))


def visible_titles(page):
    return page.locator("figure:visible .role-title-text").all_text_contents()


def test_tables_sort_by_number_with_the_best_first_and_no_score_last(show, sweep):
    page = show(Html().render(sweep))

    def sorted_by(heading, column):
        page.get_by_role("button", name=heading).click()
        cells = page.locator(f".sortable tbody tr > :nth-child({column})").all_inner_texts()
        return [cell.partition(" ")[0] for cell in cells]

    assert sorted_by("accuracy", 2) == ["50.5", "40.5", "30.5", "20.5", ""]
    assert sorted_by("accuracy", 2) == ["20.5", "30.5", "40.5", "50.5", ""]
    assert sorted_by("peak rss mb", 4) == ["90", "90", "100", "100", "failed"]
    assert page.locator("td.best").first.inner_text() == "90"


def test_charts_are_drawn_chosen_and_saved_and_users_text_stays_text(show, sweep):
    page = show(Html().render(sweep))
    assert visible_titles(page) == [
        *("Quality against time", "Quality against memory"),
        *("a by dim", "a by name", "a by dim and name", "By section"),
    ]
    points = page.locator("figure").first.locator(".mark-symbol.role-mark path")
    assert points.count() == 4
    points.last.hover(force=True)
    assert HOSTILE in page.locator("#vg-tooltip-element").inner_text()
    assert page.locator("#failures pre").inner_text() == f"Traceback {HOSTILE}"
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0

    page.locator("select").select_option("train_seconds")
    page.wait_for_function(ALL_DRAWN)
    assert visible_titles(page) == ["a by dim", "a by name", "a by dim and name"]
    page.locator("figure:visible summary").first.click()
    with page.expect_download() as saving:
        page.locator("figure:visible").first.get_by_text("Save as SVG").click()
    assert "a by dim" in saving.value.path().read_text()


def test_a_long_table_sorts_all_of_its_rows_and_shows_them_when_asked(show, rows):
    found = [row for number in range(400) for row in rows(f"v{number}", "accuracy", [number / 400])]
    page = show(Html().render(Results(found)))
    page.get_by_role("button", name="accuracy").click()
    shown = page.locator("tbody th:visible")
    assert (shown.count(), shown.first.inner_text()) == (300, "v399")
    page.get_by_label("Show all 400 rows").check()
    assert shown.count() == 400


def test_a_narrow_page_does_not_scroll_sideways(show, sweep):
    page = show(Html().render(sweep), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_claims_come_first_even_on_a_metric_that_tables_leave_out(show, rows, tmp_path):
    store, steps = Store.open(tmp_path / "runs", create=True), []
    for variant, level in ("a", 0.9), ("b", 0.1):
        for row in rows(variant, "shown", [0.5, 0.5], task_params={}, task_recipe=""):
            figure = {name: row[name] for name in ("metric", "section", "value", "unit", "better")}
            hidden = figure | {"metric": "hidden", "value": level, "headline": False}
            write_step(
                store.step_folder(row["key"]), Outcome([figure | {"headline": True}, hidden]), {}
            )
            steps.append(row)
    claim = {"says": "a wins", "published": "", "differs": "", "metric": "hidden"}
    claim |= {"measure": "difference", "at_least": 0, "at_most": None}
    store.record_run(steps, {"claims": [claim | {"sides": [{"variant": "a"}, {"variant": "b"}]}]})
    page = show(Html().render(stored_results(store.folder, brief=True)))
    assert page.locator("section").first.locator("td").all_inner_texts()[::4] == [
        "a wins",
        "reproduced",
    ]


def test_history_shows_its_steps(show, rows):
    found = [
        row
        for number, level in enumerate([0.5, 0.501, 0.3])
        for row in rows(
            "a", "accuracy", [level, level + 0.01], commit=f"c{number}", time=f"{number}"
        )
    ]
    page = show(Html().render(Results(found)))
    assert page.locator("#history tbody td").all_inner_texts()[::7] == ["c2", "worse"]
    assert visible_titles(page) == ["t accuracy % on corpus"]


def test_a_real_run_gives_curves_topics_credits_and_a_command_that_reproduces_it(show, cli):
    trainer, task = "gibbslda[topics=[2,4],iterations=30]", "perplexity"
    frame = wordbench.run(
        trainers=trainer, data="wiki-sample", tasks=task, threads=1, out=cli.folder / "a"
    )
    page = show(wordbench.report(frame, "html"))
    assert "Training: log_likelihood by step" in visible_titles(page)
    assert page.locator("#topics li").count() == 6
    assert "Wikipedia" in page.locator("#provenance").inner_text()
    _, *arguments = shlex.split(page.locator(".commands").inner_text())
    again = [row["value"] for row in cli.rows(*arguments, "--out", "a") if row["metric"] == task]
    assert again == frame[frame.metric == task].value.tolist()


def test_charts_are_saved_as_files(sweep, tmp_path):
    drawing, *_ = save_charts(sweep, tmp_path, metrics=["accuracy", "train_seconds"])
    assert "Quality against time" in ElementTree.parse(drawing).getroot().itertext()
    picture, *_ = save_charts(sweep, tmp_path, "png", metrics=["train_seconds"])
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_a_charts_titles_stay_text(rows, tmp_path):
    label, found = 't[data=C:\\users\\"+datum.x+"\\', []
    for variant, level in ("a", 0.2), ("b", 0.4):
        found += rows(variant, "accuracy", [level], task_label=label)
        found += rows(variant, "train_seconds", [level])
    (drawing,) = save_charts(Results(found), tmp_path)
    root = ElementTree.parse(drawing).getroot()
    assert f"{label} accuracy %" in root.itertext()
    assert not any("accuracy %: " in each.get("aria-label", "") for each in root.iter())


@pytest.mark.parametrize("sign", [1, -1])
def test_the_front_is_the_points_that_nothing_beats(sign):
    places = np.random.default_rng(0).integers(12, size=(60, 2)).tolist()
    points = [{"x": x, "y": y} for x, y in places]
    mark_front(points, higher_is_better=sign > 0)
    assert [point["front"] for point in points] == [
        not any(a <= x and sign * b >= sign * y and (a, b) != (x, y) for a, b in places)
        for x, y in places
    ]
