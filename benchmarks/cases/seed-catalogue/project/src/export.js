import { everySeed } from "./pages.js";

// TODO: seeds that came back on sale have retired: null. Does this cope?
function onSale(seed) {
  return !seed.retired;
}

export function csv() {
  const lines = ["id,name,price"];
  for (const seed of everySeed()) {
    if (onSale(seed)) {
      lines.push([seed.id, seed.name, (seed.pence / 100).toFixed(2)].join(","));
    }
  }
  return lines.join("\n");
}
