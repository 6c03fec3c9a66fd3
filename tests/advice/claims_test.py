#!/usr/bin/python3
"""The check of advice must find each kind of contradiction."""

import unittest

from claims import ALL_LIFTS, WAVE_LIFTS, Gains, contradictions, omissions


def gains(**measured: float | None) -> Gains:
    return dict.fromkeys(ALL_LIFTS + WAVE_LIFTS, 1.0) | measured


class ClaimsTest(unittest.TestCase):
    def test_a_sentence_stands_or_falls_with_its_figure(self) -> None:
        for sentence, lift, agreeing, contradicting in (
                ("More waves will not help.", "twice_the_wave_slots", 1.0, 1.14),
                ("More waves would help: the speed-up with twice the LDS is 1.50x.", "twice_the_lds", 1.5, 1.2),
                ("More groups would gain little or nothing.", "full_device", 1.01, 2.0),
                ("Bound by DRAM bandwidth.", "endless_bandwidth", 2.0, 1.01),
                ("Bound by the vector ALU and LDS accesses together. Do less arithmetic.", "faster_lds", 1.02, 1.5),
                ("Split the work over more work-items.", "full_device", None, 1.0),
                ("No one unit or wait is worth relieving by itself.", "free_barriers", 1.02, 1.3)):
            self.assertEqual(contradictions(sentence, gains(**{lift: agreeing})), [])
            self.assertEqual(len(contradictions(sentence, gains(**{lift: contradicting}))), 1, sentence)

    def test_new_advice_and_missing_advice_are_found(self) -> None:
        self.assertEqual(contradictions("It moves 3 GB/s. Buy more cards.", gains()),
                         ["unknown sentence: Buy more cards."])
        self.assertEqual(len(omissions("Use fewer barriers.", gains(free_barriers=1.1, free_spills=3.0))), 1)


if __name__ == "__main__":
    unittest.main()
