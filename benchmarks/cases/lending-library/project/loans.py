import sqlite3
from dataclasses import dataclass


@dataclass
class Loan:
    db: sqlite3.Connection
    title: str
    member_id: int
    days_late: int

    @property
    def fine(self):
        return min(self.days_late * 20, 500)

    @property
    def borrower(self):
        return self.db.execute("SELECT name FROM members WHERE id = ?", (self.member_id,)).fetchone()[0]


def overdue(db):
    rows = db.execute("SELECT title, member_id, days_late FROM loans WHERE days_late > 0")
    return [Loan(db, *row) for row in rows]
