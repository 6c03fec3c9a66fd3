"""A saved chart looks as it does on the screen."""

import io
import subprocess
from xml.etree import ElementTree

from PIL import Image, ImageChops, ImageFilter
from selenium.webdriver import Keys

from pages import DESKTOP, FOLDER, PHONE, PageTest, gallery

# rsvg-convert knows more CSS than Inkscape and LibreOffice, so a file must also keep to this part of SVG 1.1.
ELEMENTS = {"svg", "g", "title", "rect", "circle", "line", "polyline", "polygon", "text"}
ATTRIBUTES = {"role", "aria-label", "viewBox", "width", "height", "x", "y", "rx", "cx", "cy", "r", "x1", "y1", "x2",
              "y2", "points", "transform", "fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray",
              "stroke-linejoin", "shape-rendering", "font-family", "font-size", "font-weight", "text-anchor"}

# Of 255, once both pictures are blurred: the two programs smooth their letters differently.
MOST_DIFFERENCE = 20


def difference(first, second):
    blurred = [picture.convert("RGB").filter(ImageFilter.GaussianBlur(3)) for picture in (first, second)]
    return max(most for _, most in ImageChops.difference(*blurred).getextrema())


class ExportTest(PageTest):
    def save(self, figure):
        figure.find_element("css selector", ".export").send_keys(Keys.ENTER)
        self.wait_until(lambda: any(path.stat().st_size for path in FOLDER.glob("*.svg")))
        [path] = FOLDER.glob("*.svg")
        text = path.read_text(encoding="utf-8")
        path.unlink()
        return text

    def on_screen(self, figure):
        return Image.open(io.BytesIO(self.browser.picture_of(figure.find_element("css selector", "svg"))))

    def rendered(self, text):
        """On a colour that no theme has, so that a missing background shows. Only the corners are round."""
        done = subprocess.run(["rsvg-convert", "--background-color=magenta"], input=text.encode(), capture_output=True,
                              check=True)
        return Image.open(io.BytesIO(done.stdout))

    def assert_plain_svg(self, text):
        for element in ElementTree.fromstring(text).iter():
            tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
            self.assertIn(tag, ELEMENTS)
            for paint in ["fill", "stroke"]:
                self.assertRegex(element.get(paint, "none"), r"^(none|#[0-9a-f]{6}|rgb\(.*\))$")
            self.assertLessEqual(set(element.attrib), ATTRIBUTES)
            if tag == "text":
                self.assertIsNone(element.get("stroke"))

    def assert_saved_as_shown(self, names, width, theme):
        for name in names:
            self.show(gallery()[name], width, theme)
            for number, figure in enumerate(self.browser.all("figure")):
                with self.subTest(page=name, chart=number):
                    text = self.save(figure)
                    self.assert_plain_svg(text)
                    shown, rendered = self.on_screen(figure), self.rendered(text)
                    self.assertEqual(shown.size, rendered.size)
                    inside = (4, 4, shown.width - 4, shown.height - 4)
                    self.assertLessEqual(difference(shown.crop(inside), rendered.crop(inside)), MOST_DIFFERENCE)

    def test_every_chart_in_the_light_theme(self):
        self.assert_saved_as_shown(gallery(), DESKTOP, "light")

    def test_each_kind_of_chart_in_the_dark_theme_on_a_phone(self):
        self.assert_saved_as_shown(["sweep", "study", "lesson residency"], PHONE, "dark")

    def test_the_comparison_notices_the_loss_of_any_word(self):
        self.show(gallery()["lesson residency"])
        figure = self.browser.one("figure")
        chart = ElementTree.fromstring(self.save(figure))
        whole = self.rendered(ElementTree.tostring(chart, encoding="unicode"))
        for label in [label for label in chart.findall("{*}text") if len(label.text) > 1]:
            words, label.text = label.text, ""
            without = self.rendered(ElementTree.tostring(chart, encoding="unicode"))
            self.assertGreater(difference(whole, without), MOST_DIFFERENCE, words)
            label.text = words
