import unittest

from bookings import free_slots


class FreeSlotsTest(unittest.TestCase):
    def test_gaps_between_bookings(self):
        self.assertEqual(free_slots([(30, 40), (10, 20)], 0, 50), [(0, 10), (20, 30), (40, 50)])

    def test_a_booking_within_another(self):
        self.assertEqual(free_slots([(10, 40), (15, 20)], 0, 50), [(0, 10), (40, 50)])

    def test_bookings_outside_opening_hours(self):
        self.assertEqual(free_slots([(0, 5), (70, 80)], 10, 50), [(10, 50)])

    def test_a_full_day(self):
        self.assertEqual(free_slots([(0, 50)], 0, 50), [])

    def test_the_list_is_left_alone(self):
        bookings = [(30, 40), (10, 20)]
        free_slots(bookings, 0, 50)
        self.assertEqual(bookings, [(30, 40), (10, 20)])
