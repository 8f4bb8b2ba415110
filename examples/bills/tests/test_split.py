import unittest

from bills.split import split


class SplitTest(unittest.TestCase):
    def test_four_people_pay_a_quarter_each(self) -> None:
        self.assertEqual(split(1200, 4), [300, 300, 300, 300])

    def test_one_person_pays_it_all(self) -> None:
        self.assertEqual(split(999, 1), [999])

    def test_a_free_meal_costs_nobody_anything(self) -> None:
        self.assertEqual(split(0, 3), [0, 0, 0])
