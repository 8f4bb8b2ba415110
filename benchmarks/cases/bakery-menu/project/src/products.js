import { forget } from "./cache.js";

export const products = [
  { id: "rye", category: "bread", name: "Rye loaf", pence: 380 },
  { id: "bap", category: "bread", name: "Bap", pence: 90 },
  { id: "bun", category: "cakes", name: "Iced bun", pence: 160 },
];

export function product(id) {
  const found = products.find((each) => each.id === id);
  if (!found) {
    throw new Error(`No product ${id}`);
  }
  return found;
}

export function setPrice(id, pence) {
  product(id).pence = pence;
  for (const kind of ["label", "menu"]) {
    forget(kind, id);
  }
}
