"""Nothing is cut off, and no label of a chart collides with another."""

from pages import DESKTOP, PHONE, PageTest, gallery, spilling_run

# Whatever is wider than its box, unless it scrolls and a caption says so.
CUT_OFF = """
const isAnnounced = (element) => getComputedStyle(element).overflowX === "auto" &&
    element.nextElementSibling?.checkVisibility() && element.nextElementSibling.textContent.includes("Scroll");
return [...document.querySelectorAll("html, body :not(svg, svg *, select)")]
    .filter((element) => element.scrollWidth > element.clientWidth + 1 && element.clientWidth && !isAnnounced(element))
    .map((element) => `${element.tagName}.${element.className}: ${element.innerText.slice(0, 40)}`);
"""

# The browser's own measures of the letters, against each other, the chart's edge, its button, its dots and its lines.
COLLISIONS = """
const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const found = [];
for (const figure of document.querySelectorAll("figure")) {
  const frame = figure.querySelector("svg").getBoundingClientRect();
  const others = [...figure.querySelectorAll("text, circle, button")];
  const onLines = [...figure.querySelectorAll("polyline")].flatMap((line) =>
      Array.from({length: line.getTotalLength() / 3}, (_, step) => line.getPointAtLength(3 * step)))
      .map(({x, y}) => new DOMRect(frame.x + x, frame.y + y));
  for (const label of figure.querySelectorAll("text")) {
    const box = label.getBoundingClientRect();
    const hit = others.filter((other) => other !== label && meet(box, other.getBoundingClientRect()))
        .map((other) => other.textContent || other.tagName);
    if (onLines.some((point) => meet(box, point))) hit.push("a line");
    if (box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom) hit.push("the edge");
    if (hit.length) found.push(`${label.textContent} meets ${hit}`);
  }
}
return found;
"""

CHART_WORDS = """
return [...document.querySelectorAll("figure svg")].map((chart) =>
    ["title", "axis"].map((kind) => [...chart.querySelectorAll(`.${kind}`)].map((text) => text.textContent)));
"""


class LayoutTest(PageTest):
    def assert_all_readable(self):
        self.assertEqual(self.browser.execute_script(CUT_OFF), [])
        self.assertEqual(self.browser.execute_script(COLLISIONS), [])

    def test_nothing_is_cut_off_and_no_labels_collide_on_any_page(self):
        for name, page in gallery().items():
            for width in [PHONE, DESKTOP]:
                with self.subTest(page=name, width=width):
                    self.show(page, width)
                    self.assert_all_readable()

    def test_a_page_fits_again_when_its_window_changes(self):
        self.show(gallery()["sweep"])
        for width in [360, 700, 900]:
            with self.subTest(width=width):
                self.browser.emulate(width, "light")
                self.browser.await_frame()
                self.assert_all_readable()

    def test_a_table_that_folds_keeps_each_title_with_its_figure(self):
        sweep = self.show(gallery()["sweep"], PHONE)
        cells = self.browser.execute_script("""return [...document.querySelector("tbody tr").cells].map(
            (cell) => [getComputedStyle(cell, "::before").content, cell.innerText])""")
        self.assertIn(['"VGPRs"', str(sweep["points"][0]["vgprs"])], cells)
        self.assertIn(['"speed-up"', "1.00×"], cells)

    def test_every_chart_names_itself_and_its_axes(self):
        for name, page in gallery().items():
            self.show(page)
            for title, axes in self.browser.execute_script(CHART_WORDS):
                with self.subTest(page=name, chart=title):
                    self.assertTrue(axes and all(title + axes), axes)
                    self.assertNotIn(" ".join(title), axes)

    def test_the_axes_of_a_run_have_their_units(self):
        self.show(spilling_run())
        self.assertEqual([axes for _, axes in self.browser.execute_script(CHART_WORDS)], [
            ["share of all wave-cycles"], ["share of its peak"], ["waves per CU", "time (cycles)"],
            ["lane operations per second", "operations per DRAM byte"], ["speed-up over this run"], ["share of reads"],
            ["wave slots", "time (cycles)"]])
