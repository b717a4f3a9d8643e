import sqlite3


def open_ledger(balances):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE accounts (name TEXT PRIMARY KEY, cents INTEGER NOT NULL)")
    db.executemany("INSERT INTO accounts VALUES (?, ?)", balances.items())
    db.commit()
    return db


def balances(db):
    return dict(db.execute("SELECT name, cents FROM accounts"))


def transfer(db, source, target, cents):
    db.execute("UPDATE accounts SET cents = cents - ? WHERE name = ?", (cents, source))
    db.commit()
    if balances(db)[source] < 0:
        raise ValueError("too little money")
    db.execute("UPDATE accounts SET cents = cents + ? WHERE name = ?", (cents, target))
    db.commit()
