import sqlite3

from filters import matching

SAMPLE = [
    ("Okafor", "12", "north"),
    ("O'Brien", "14", "north"),
    ("Lind", "3", "south"),
]


def connect():
    db = sqlite3.connect(":memory:", timeout=0.1)
    db.execute("CREATE TABLE guests (surname TEXT, room TEXT, wing TEXT)")
    db.executemany("INSERT INTO guests VALUES (?, ?, ?)", SAMPLE)
    return db


def find(db, wing, fields):
    query = "SELECT surname, room FROM guests WHERE wing = ? AND " + matching(fields)
    return db.execute(query, (wing,)).fetchall()
