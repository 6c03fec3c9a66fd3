"""Choosing among a sweep's points."""

from pages import DESKTOP, PHONE, PageTest, short_sweep


class SweepTest(PageTest):
    def test_a_sweep_marks_its_points_and_shows_the_chosen_one(self):
        sweep = self.show(short_sweep())
        points = sweep["points"]
        self.assertIn(self.browser.one(".headline").text, sweep["verdict"])
        self.assertEqual("".join(self.browser.texts("#attribute")), sweep["advice"]["attribute"])
        self.assertLessEqual({"fastest", "spills"}, set(self.browser.texts("svg text")))
        self.assertIn(f"{points[sweep['best']['point']]['cycles']:,} cycles", self.browser.one("#point").text)
        self.assertEqual(len(self.browser.all(".player")), 1)

        self.browser.click(self.browser.all(".band")[2])
        self.assertIn(f"{points[2]['cycles']:,} cycles", self.browser.one("#point").text)
        self.browser.press("[")
        self.assertIn(points[1]["status"], self.browser.one("#point").text)
        self.browser.click(self.browser.one("tbody tr"))
        self.assertIn("the compiler’s own choice", self.browser.one("#point h2").text)

    def in_sight(self):
        return " ".join(self.browser.texts_in_sight("p, h2"))

    def test_a_click_on_a_point_shows_its_figures_without_scrolling(self):
        for width in [DESKTOP, PHONE]:
            points = self.show(short_sweep(), width)["points"]
            for selector, index in [(".band", 2), (".band", len(points) + 2), ("tbody tr", 2)]:
                with self.subTest(width=width, selector=selector, index=index):
                    self.browser.click(self.browser.one(".band"))
                    self.browser.click(self.browser.all(selector)[index])
                    self.assertRegex(self.in_sight(), f"budget 24.*speed-up\u00a0{points[2]['speed_up']:.2f}×")

    def test_the_buttons_step_and_lead_to_the_detail(self):
        self.show(short_sweep(), PHONE)
        self.browser.click(self.browser.one(".band"))
        self.browser.click_button("›")
        self.assertIn("budget 2. It failed.", self.in_sight())
        self.browser.click_button("Detail")
        self.assertIn("In detail: budget 2", self.in_sight())
