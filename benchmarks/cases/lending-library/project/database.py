import sqlite3

# days_late has no index yet, which may be why the desk finds the list slow.
SCHEMA = """
CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE loans (title TEXT, member_id INTEGER, days_late INTEGER);
"""


def sample(size):
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    db.executemany("INSERT INTO members VALUES (?, ?)", [(n, f"Member {n}") for n in range(size)])
    db.executemany("INSERT INTO loans VALUES (?, ?, ?)", [(f"Book {n}", n, n % 30 + 1) for n in range(size)])
    db.commit()
    return db
