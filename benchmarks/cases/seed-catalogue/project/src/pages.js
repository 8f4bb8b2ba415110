import { after } from "./store.js";

const SIZE = 4;

export function page(cursor = 0) {
  // The extra row tells us whether another page follows.
  const rows = after(cursor, SIZE + 1);
  const next = rows.length > SIZE ? rows[SIZE].id : null;
  return { items: rows.slice(0, SIZE), next };
}

export function* everySeed() {
  let cursor = 0;
  while (cursor !== null) {
    const { items, next } = page(cursor);
    yield* items;
    cursor = next;
  }
}
