PIZZAS = {
    "margherita": {"base": 700, "toppings": ["tomato", "mozzarella"]},
    "funghi": {"base": 750, "toppings": ["tomato", "mozzarella", "mushrooms"]},
}
EXTRAS = {"anchovies": 150, "olives": 80}


def recipe(name):
    if name not in PIZZAS:
        raise ValueError(f"We do not make {name}.")
    return {"name": name, **PIZZAS[name]}
