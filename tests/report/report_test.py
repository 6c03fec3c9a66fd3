#!/usr/bin/python3
"""Opens the pages of --html in a browser. $GCNSIM_PROGRAM names the program that writes them."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest
from xml.etree import ElementTree

from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from browser import Browser

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>&amp;{data}"
# Its 40 values are all live at once, so it spills under a budget of 24 VGPRs. Each group takes 4 KiB of LDS.
KERNEL = f"""// {MARKUP}
kernel void fold(global float* data) {{
  local float shared[1024];
  float held[40];
  for (int i = 0; i < 40; ++i) held[i] = data[get_global_id(0) + 4096 * i];
  shared[get_local_id(0) * 8] = held[0];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  float sum = shared[(int)held[1] & 1016];
  for (int i = 0; i < 40; ++i) sum = sum * held[i] + held[39 - i];
  data[get_global_id(0)] = sum;
}}
""".replace("for (", '_Pragma("unroll") for (')
LAUNCH = ["--global", "4096", "--local", "128", "--set", "cus=2"]


class ReportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.kernel = cls.folder / "fold <img src=x> é.cl"
        cls.kernel.write_text(KERNEL, encoding="utf-8")
        cls.browser = cls.enterClassContext(Browser(cls.folder))

    def gcnsim(self, *words):
        return subprocess.run([os.environ["GCNSIM_PROGRAM"], *words], capture_output=True, text=True, check=False)

    def open(self, *words):
        """Shows the command's page, and returns its JSON."""
        page = self.folder / f"{self._testMethodName}.html"
        done = self.gcnsim(*words, "--json", "--html", page)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.browser.get(page.as_uri())
        self.assertEqual(self.browser.requests(), {page.as_uri()})
        for chart in self.browser.texts("figure svg"):
            self.assertNotRegex(chart, "NaN|undefined|Infinity")
        return json.loads(done.stdout)

    def tearDown(self):
        self.assertEqual(self.browser.console(), [])
        self.assertEqual(self.browser.requests(), set())

    def wait_until(self, condition):
        WebDriverWait(self.browser, 20, poll_frequency=0.05).until(lambda _: condition())

    def cycle(self):
        return int(self.browser.one(".clock").text.removeprefix("cycle ").replace(",", ""))

    def test_a_run_shows_what_its_json_says(self):
        run = self.open("run", self.kernel, *LAUNCH, "--vgprs", "24", "--what-if", "--profile")
        self.assertEqual(" ".join(self.browser.texts(".verdict p")), run["verdict"].replace("`", ""))
        self.assertIn(f"{run['cycles']:,} cycles", self.browser.one(".tiles").text)
        titles = " ".join(self.browser.texts("svg .title"))
        for title in ["Occupancy over time", "Roofline", "Each unit’s use", "What if?"]:
            self.assertIn(title, titles)
        self.assertEqual(len(self.browser.all(".code .table:last-child tbody tr")), len(run["profile"]["instructions"]))
        self.assertIn("VGPR spill", self.browser.texts("mark"))

        self.browser.click(self.browser.find_element("xpath", "//td[contains(text(), 'barrier(')]"))
        marked = " ".join(self.browser.texts(".code .table:last-child .selected"))
        self.assertIn("s_barrier", marked)
        self.assertNotIn("global_load", marked)

    def test_the_compute_unit_fills_with_what_its_waves_hold(self):
        run = self.open("run", self.kernel, *LAUNCH, "--set", "simd.wave_slots=6")
        self.assertEqual((len(self.browser.all(".simd")), len(self.browser.all(".slot"))), (4, 4 * 6))
        self.browser.click_button("+1")
        self.browser.press("0")
        most_waves = 0
        for _ in range(14):
            self.browser.press("w")
            waves = [int(text.removeprefix("wave ")) for text in self.browser.texts(".slot small")]
            *registers, lds = self.browser.texts(".gauge output")
            self.assertEqual(sum(int(text.split()[0]) for text in registers[::2]), len(waves) * run["vgprs_allocated"])
            self.assertEqual(lds, f"{4 * len({wave // 2 for wave in waves})} KiB / 64 KiB")
            most_waves = max(most_waves, len(waves))
        self.assertGreater(most_waves, 8)

    def test_the_player_steps_and_plays(self):
        run = self.open("run", self.kernel, *LAUNCH, "--cu", "0,1", "--profile")
        opening = self.cycle()
        self.browser.click_button("+1")
        self.browser.press(Keys.ARROW_RIGHT * 3 + Keys.ARROW_LEFT)
        self.assertEqual(self.cycle(), opening + 3)
        self.browser.click_button("−1")
        self.assertEqual(self.cycle(), opening + 2)

        self.browser.press("0" + Keys.ARROW_LEFT)
        self.assertEqual(self.cycle(), 0)
        self.browser.press("i")
        self.assertIn("issues", self.browser.texts(".slot.issuing b"))
        self.assertEqual(set(self.browser.texts(".slot.issuing code")), {run["profile"]["instructions"][0]["text"]})

        before = self.cycle()
        self.browser.click_button("Play")
        self.wait_until(lambda: self.cycle() > before)
        self.browser.click(self.browser.one(".player h2"))
        self.browser.press(" ")
        self.assertEqual(self.browser.one(".play").text, "Play")

        waves = set(self.browser.texts(".slot small"))
        self.browser.one("select[aria-label='Compute unit'] option[value='1']").click()
        self.assertTrue(set(self.browser.texts(".slot small")) - waves)

    def test_a_sweep_marks_its_points_and_shows_the_chosen_one(self):
        sweep = self.open("sweep", self.kernel, *LAUNCH, "--vgprs", "2,24,64")
        points = sweep["points"]
        self.assertIn(self.browser.one(".headline").text, sweep["verdict"])
        self.assertEqual("".join(self.browser.texts("#attribute")), sweep["best"]["attribute"])
        self.assertLessEqual({"fastest", "spills"}, set(self.browser.texts("svg text")))
        self.assertIn(f"{points[sweep['best']['point']]['cycles']:,} cycles", self.browser.one("#point").text)
        self.assertEqual(len(self.browser.all(".player")), 1)

        self.browser.click(self.browser.all(".band")[2])
        self.assertIn(f"{points[2]['cycles']:,} cycles", self.browser.one("#point").text)
        self.browser.press("[")
        self.assertIn(points[1]["status"], self.browser.one("#point").text)
        self.browser.click(self.browser.one("tbody tr"))
        self.assertIn("the compiler’s own choice", self.browser.one("#point h2").text)

    def test_the_theme_changes_and_a_chart_saves_in_it(self):
        self.open("run", self.kernel, *LAUNCH)
        background = self.browser.one("body").value_of_css_property
        first = background("background-color")
        self.browser.press("t")
        self.assertNotEqual(background("background-color"), first)
        self.browser.click(self.browser.one("#theme"))
        self.assertEqual(background("background-color"), first)

        self.browser.click(self.browser.one("button[title*=Roofline]"))
        saved = self.folder / "roofline.svg"
        self.wait_until(lambda: saved.exists() and saved.stat().st_size > 0)
        chart = ElementTree.parse(saved).getroot()
        self.assertEqual(chart.tag, "{http://www.w3.org/2000/svg}svg")
        self.assertIn("DRAM peak", list(chart.itertext()))
        self.assertRegex(chart.find("{*}circle").get("fill"), r"^rgb\(")
        self.assertNotIn("var(", saved.read_text(encoding="utf-8"))

    def test_a_narrow_window_needs_no_sideways_scrolling(self):
        metrics = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        self.open("sweep", self.kernel, *LAUNCH, "--vgprs", "24,64")
        self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 380)

    def test_markup_in_a_source_or_its_name_stays_text(self):
        self.open("run", self.kernel, *LAUNCH)
        cells = set(self.browser.texts(".code td"))
        self.assertLessEqual({f"// {MARKUP}", "  float held[40];", self.kernel.name}, cells)
        self.assertEqual(self.browser.all("img"), [])

    def test_markup_in_the_name_of_a_kernel_stays_text(self):
        source = self.folder / "named.ll"
        source.write_text(f'target triple = "amdgcn-amd-amdhsa"\n'
                          f'define amdgpu_kernel void @"{MARKUP}"() {{\n  ret void\n}}\n')
        self.open("run", source, *LAUNCH)
        self.assertEqual(self.browser.one("h1").text, MARKUP)
        self.assertIn(MARKUP, self.browser.title)
        self.assertEqual(self.browser.all("img"), [])

    def test_a_functional_launch_shows_no_times(self):
        for command in ["run", "sweep"]:
            self.open(command, self.kernel, *LAUNCH, "--vgprs", "64", "--mode", "functional")
            self.assertIn("not timed", self.browser.one(".tiles").text)
            self.assertEqual(self.browser.all("figure"), [])

    def test_a_lesson_has_its_table_and_chart(self):
        lesson = self.open("lesson", "latency")
        self.assertIn(lesson["title"], self.browser.one("h1").text)
        self.assertTrue(self.browser.all("table"))
        self.assertTrue(self.browser.all("figure svg"))

    def test_a_page_that_cannot_be_written_is_refused_before_compiling(self):
        broken = self.folder / "broken.cl"
        broken.write_text("not OpenCL")
        for command in ["run", "sweep"]:
            done = self.gcnsim(command, broken, *LAUNCH, "--html", self.folder / "missing" / "page.html")
            self.assertEqual(done.returncode, 2)
            self.assertIn("--html: cannot write to", done.stderr)


if __name__ == "__main__":
    unittest.main()
