from database import sample
from report import overdue_list

db = sample(300)
statements = []
db.set_trace_callback(statements.append)
lines = overdue_list(db)
print("\n".join(lines[:3]))
print(f"{len(lines)} loans, {len(statements)} statements")
