from loans import overdue


def line(loan):
    return f"{loan.title}: {loan.borrower} owes {loan.fine}p"


def overdue_list(db):
    loans = sorted(overdue(db), key=lambda loan: -loan.days_late)
    return [line(loan) for loan in loans]
