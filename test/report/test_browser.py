"""Open a report in headless Chromium, with no network, and use it as a reader would."""

import shutil

import numpy as np
import pytest
from report.grasp_runs import add_map, draw_scores, seeded, write_run

from sograb_ros.report.write import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-quic", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
NAMES = ["</script><script>document.title='run'</script>", '"><img src=x>', "$\\oops$ & 指 \x01"]
PLOT = "document.querySelector('.viewer > div')"
EYE = f"Object.values({PLOT}._fullLayout.scene._scene.getCamera().eye)"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    effects = dict(zip(sorted(NAMES), (0.1, 0.05, 0), strict=True))
    scores = draw_scores(seeded(), effects, objects=2, repeats=3, noise=0.002)
    run = write_run(folder / "run", scores, settings={"metric": "paper"})
    for number, trial in enumerate(sorted(run.glob("trials/*"))):
        add_map(trial, number / 10_000)
    write_report([run], folder / "report.html")
    shutil.rmtree(run)
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page = browser.new_page(offline=True, viewport={"width": 700, "height": 600})
        page.set_default_timeout(240_000)
        page.goto((folder / "report.html").as_uri())
        yield page
        browser.close()


def test_a_grasp_turns_and_zooms_and_keeps_its_viewpoint_for_the_next(page):
    def eye_after(change):
        """Act, and return the viewpoint once it has changed and then stood for a frame."""
        before = page.evaluate(EYE)
        change()
        for _ in range(200):
            last = page.evaluate(EYE)
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
            if before != last == page.evaluate(EYE):
                return np.array(last)
        pytest.fail("the view did not move")

    def drag():
        page.mouse.down()
        page.mouse.move(450, 300, steps=2)
        page.mouse.up()

    page.evaluate("document.querySelector('.viewer').scrollIntoView()")
    page.wait_for_selector(".viewer canvas")
    page.mouse.move(300, 300)
    first = np.array(page.evaluate(EYE))
    turned = eye_after(drag)
    assert np.linalg.norm(turned - first) > 0.3
    assert np.linalg.norm(turned) == pytest.approx(np.linalg.norm(first), rel=0.01)
    zoomed = eye_after(lambda: page.mouse.wheel(0, -100))
    assert np.linalg.norm(zoomed) < 0.97 * np.linalg.norm(turned)

    bulge = f"Math.max(...{PLOT}.data[0].marker.color)"
    assert page.evaluate(bulge) <= 0.2  # mm, of one of the first cell's three trials
    page.select_option(".viewer select", index=1)
    assert 0.3 <= page.evaluate(bulge) <= 0.5
    now = np.array(page.evaluate(EYE))
    assert now / np.linalg.norm(now) == pytest.approx(zoomed / np.linalg.norm(zoomed), abs=0.02)


def test_the_report_holds_every_picture_and_names_stay_text(page):
    def each(selector, value):
        return page.eval_on_selector_all(selector, f"all => all.map(one => {value})")

    assert page.title() == "Grasp benchmark (simulated)"
    assert each(".lead", "one.innerText")[0].count(f"{min(NAMES)} was gentler")
    assert each("option", "one.text")[0].startswith(min(NAMES))
    headings = each("h2", "one.innerText")
    assert {"Verdict", "Pictures", "Scores", "Success rates", "Trials", "Settings"} <= set(headings)
    assert each("nav a", "document.querySelector(one.hash + ' h2').innerText") == headings
    widths = each("img", "one.naturalWidth")
    assert len(widths) >= 4 + 6  # the charts, and a picture of each cell
    assert all(widths)
    assert not each("link, [src]:not([src^='data:']), a[href^='http']", "one.outerHTML")
    folded = page.query_selector("details:not([open])")
    folded.query_selector("summary").evaluate("one => one.click()")
    assert folded.get_attribute("open") is not None
    for width in 1200, 400:
        page.set_viewport_size({"width": width, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
