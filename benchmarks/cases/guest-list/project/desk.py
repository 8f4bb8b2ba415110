import sqlite3

from guests import find


def look_up(db, wing, surname):
    try:
        rows = find(db, wing, {"surname": surname})
    except sqlite3.OperationalError:
        # The nightly backup can hold a lock for longer than our timeout.
        return "The database is busy. Try again."
    return "\n".join(f"{name}: room {room}" for name, room in rows) or "No such guest."
