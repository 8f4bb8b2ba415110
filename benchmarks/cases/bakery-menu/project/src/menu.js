import { remember } from "./cache.js";
import { product, products } from "./products.js";

const line = ({ name, pence }) => `${name} ${(pence / 100).toFixed(2)}`;

export function label(id) {
  return remember("label", id, () => line(product(id)));
}

// The display in the shop may keep its own copy of a page for up to an hour.
export function menu(section) {
  return remember("menu", section, () =>
    products.filter((each) => each.category === section).map(line).join(", "),
  );
}
