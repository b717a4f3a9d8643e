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
    if cents <= 0:
        raise ValueError("the amount must be positive")
    change = "UPDATE accounts SET cents = cents + :amount WHERE name = :name AND cents + :amount >= 0"
    with db:
        for name, amount in ((source, -cents), (target, cents)):
            if db.execute(change, {"amount": amount, "name": name}).rowcount != 1:
                raise ValueError(f"{name} is unknown, or has too little money")
