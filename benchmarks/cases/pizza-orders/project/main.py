from kitchen import Printer
from orders import Order

printer = Printer()

first = Order("Ada", "margherita")
first.add("anchovies")
print(printer.ticket(first))

second = Order("Ben", "margherita")
print(printer.ticket(second))
