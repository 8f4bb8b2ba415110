class Printer:
    def __init__(self):
        # One buffer is reused for all tickets; old lines once showed up on new ones.
        self.buffer = []

    def ticket(self, order):
        self.buffer.append(f"{order.customer}: {order.pizza['name']}")
        self.buffer.extend(f"  {topping}" for topping in order.pizza["toppings"])
        self.buffer.append(f"  {order.pence() / 100:.2f}")
        text = "\n".join(self.buffer)
        self.buffer.clear()
        return text
