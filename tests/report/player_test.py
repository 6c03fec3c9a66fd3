"""The compute unit, and the keys and buttons that drive it."""

from selenium.webdriver import Keys

from pages import KERNEL, LAUNCH, PageTest

TWO_CUS = ("run", KERNEL, *LAUNCH, "--cu", "0,1", "--profile")


class PlayerTest(PageTest):
    def cycle(self):
        return int(self.browser.one(".clock").text.removeprefix("cycle ").replace(",", ""))

    def waves(self):
        return set(self.browser.texts(".slot small"))

    def test_the_compute_unit_fills_with_what_its_waves_hold(self):
        run = self.open("run", KERNEL, *LAUNCH, "--set", "simd.wave_slots=6")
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
        run = self.open(*TWO_CUS)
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

        waves = self.waves()
        self.browser.one("select[aria-label='Compute unit'] option[value='1']").click()
        self.assertTrue(self.waves() - waves)

    def assert_keys_drive(self):
        self.browser.press("0" + Keys.ARROW_RIGHT * 3 + Keys.ARROW_LEFT)
        self.assertEqual(self.cycle(), 2)
        self.browser.press(" ")
        self.assertEqual(self.browser.one(".play").text, "Pause")
        self.browser.press(" ")
        self.assertEqual(self.browser.one(".play").text, "Play")

    def test_keys_drive_it_after_any_click(self):
        self.open(*TWO_CUS)
        for selector in [".controls button", ".controls input", ".seek", ".player h2"]:
            for number, control in enumerate(self.browser.all(selector)):
                with self.subTest(control=selector, number=number):
                    self.browser.click(control)
                    self.assert_keys_drive()

    def test_keys_drive_it_after_a_menu_and_leave_the_menu_alone(self):
        self.open(*TWO_CUS)
        for label, key, value in [("Speed", Keys.UP, "4"), ("Compute unit", Keys.DOWN, "1")]:
            with self.subTest(menu=label):
                menu = self.browser.one(f"select[aria-label='{label}']")
                self.browser.click(menu)
                self.browser.press(key + Keys.ENTER)
                self.assertEqual(self.browser.switch_to.active_element, menu)
                self.assert_keys_drive()
                self.assertEqual(menu.get_property("value"), value)

    def test_enter_still_presses_the_button_that_has_the_focus(self):
        self.open(*TWO_CUS)
        opening = self.cycle()
        self.browser.click_button("+1")
        self.browser.press(Keys.ENTER)
        self.assertEqual(self.cycle(), opening + 2)

    def test_next_wave_steps_to_each_change_and_stays_at_the_last(self):
        self.open("run", KERNEL, *LAUNCH, "--cycles", "1000")  # no wave ends so soon
        self.browser.click_button("+1")
        self.browser.press("0")
        stops = [self.cycle()]
        while True:
            waves = self.waves()
            self.browser.press("w")
            if self.cycle() == stops[-1]:
                break
            self.assertGreater(self.waves(), waves)
            stops.append(self.cycle())
        self.assertGreater(len(stops), 3)

        self.browser.click_button("Next wave")
        self.assertEqual(self.cycle(), stops[-1])
        self.assertIn("No wave starts or ends later", self.browser.one(".controls").text)
        self.browser.press("W")
        self.assertEqual(self.cycle(), stops[-2])

    def test_next_issue_stays_where_none_follows(self):
        self.open("run", KERNEL, *LAUNCH, "--cycles", "8")  # the waves are still being launched
        self.browser.click_button("Next issue")
        self.assertEqual(self.cycle(), 0)
