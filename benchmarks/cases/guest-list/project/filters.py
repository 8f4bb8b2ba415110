COLUMNS = {"surname", "room"}


def equals(column, value):
    if column not in COLUMNS:
        raise ValueError(f"Cannot search by {column}.")
    return f"{column} = '{value.strip()}'"


def matching(fields):
    return " AND ".join(equals(column, value) for column, value in fields.items())
