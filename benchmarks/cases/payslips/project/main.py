from payslip import render

STAFF = {
    "Ada": 60_000,
    "Ben": 32_000,
    "Cas": 9_000,
}

for name, salary in STAFF.items():
    print(render(name, salary))
