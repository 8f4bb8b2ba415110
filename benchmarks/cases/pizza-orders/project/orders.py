from menu import EXTRAS, recipe


class Order:
    def __init__(self, customer, pizza):
        self.customer = customer
        self.pizza = recipe(pizza)

    def add(self, extra):
        if extra not in EXTRAS:
            raise ValueError(f"We have no {extra}.")
        self.pizza["toppings"].append(extra)

    def pence(self):
        return self.pizza["base"] + sum(EXTRAS.get(topping, 0) for topping in self.pizza["toppings"])
