from desk import look_up
from guests import connect

db = connect()
for surname in ["Okafor", "O'Brien"]:
    print(look_up(db, "north", surname))
