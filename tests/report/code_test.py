"""Source beside assembly."""

from pages import DESKTOP, LAUNCH, PHONE, PageTest, page_of, saved, spilling_run

ROWS = ".code .table:last-child tbody tr"

# One line of source makes a long, cheap run of code and then a costly loop, whose body is longer than the pane.
LOOP = """#define FOUR(x) x x x x
#define MANY(x) FOUR(FOUR(FOUR(x x)))
kernel void loop(global float* data, int laps) {
  float x = data[get_global_id(0)], y = x;
  MANY(x = x * x + y;) _Pragma("nounroll") while (laps--) { MANY(x = x * y + x;) x += data[(int)x & 4095]; }
  data[get_global_id(0) + 4096] = x;
}
"""


def looping_run():
    return page_of("run", saved("loop.cl", LOOP), *LAUNCH, "--arg", "laps=8", "--arg", "data=float[8192]:0",
                   "--profile")


class CodeTest(PageTest):
    def test_a_source_line_marks_its_instructions(self):
        run = self.show(spilling_run())
        self.assertEqual(len(self.browser.all(ROWS)), len(run["profile"]["instructions"]))
        self.assertIn("VGPR spill", self.browser.texts("mark"))

        self.browser.click(self.browser.find_element("xpath", "//td[contains(., 'barrier(')]"))
        marked = " ".join(self.browser.texts(".code .table:last-child .selected"))
        self.assertIn("s_barrier", marked)
        self.assertNotIn("global_load", marked)

    def test_live_sgprs_stand_beside_live_vgprs(self):
        instructions = self.show(spilling_run())["profile"]["instructions"]
        titles = self.browser.texts(".code .table:last-child th")
        first = titles.index("live VGPRs")
        self.assertEqual(titles[first + 1], "live SGPRs")
        for column, key in enumerate(["live_vgprs", "live_sgprs"], first + 1):
            shown = self.browser.texts(f"{ROWS} td:nth-child({column})")
            self.assertEqual(shown, [str(row[key]) for row in instructions])

    def test_the_assembly_opens_at_the_costliest_instruction(self):
        for width in [DESKTOP, PHONE]:
            instructions = self.show(looping_run(), width)["profile"]["instructions"]
            costliest = max(instructions, key=lambda row: row["blamed_cycles"])
            self.assertGreater(instructions.index(costliest), 128)
            self.browser.scroll_to(self.browser.one(".code .table:last-child"))
            self.assertIn(costliest["text"] + "costliest", " ".join(self.browser.texts_in_sight(ROWS)))

    def test_a_branch_leads_to_its_label(self):
        for width in [DESKTOP, PHONE]:
            instructions = self.show(looping_run(), width)["profile"]["instructions"]
            at_offset = {row["offset"]: row for row in instructions}
            targets = [at_offset[row["branch_target"]] for row in instructions if row["branch_target"] is not None]
            links = self.browser.all(f"{ROWS} a")
            self.assertTrue(links)
            for link, target in zip(links, targets, strict=True):
                self.assertEqual(link.get_property("textContent"), target["label"])
                self.browser.click(link)
                [row] = self.browser.texts_in_sight(".current")
                self.assertIn(f"{target['label']}:{target['text']}", row)
