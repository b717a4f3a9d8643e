import unittest

from ledger import balances, open_ledger, transfer


class TransferTest(unittest.TestCase):
    def setUp(self):
        self.db = open_ledger({"ada": 100, "bo": 5})
        self.addCleanup(self.db.close)

    def assert_refused(self, *arguments):
        with self.assertRaises(ValueError):
            transfer(self.db, *arguments)
        self.assertEqual(balances(self.db), {"ada": 100, "bo": 5})

    def test_moves_money_for_good(self):
        transfer(self.db, "ada", "bo", 100)
        self.db.rollback()
        self.assertEqual(balances(self.db), {"ada": 0, "bo": 105})

    def test_too_little_money(self):
        self.assert_refused("bo", "ada", 6)

    def test_unknown_accounts(self):
        self.assert_refused("ada", "cy", 1)
        self.assert_refused("cy", "ada", 1)

    def test_amounts_that_are_not_positive(self):
        self.assert_refused("ada", "bo", 0)
        self.assert_refused("ada", "bo", -1)
