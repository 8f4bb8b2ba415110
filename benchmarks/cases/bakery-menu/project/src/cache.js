const entries = new Map();

export function remember(kind, key, compute) {
  const name = `${kind}:${key}`;
  if (!entries.has(name)) {
    entries.set(name, compute());
  }
  return entries.get(name);
}

export function forget(kind, key) {
  entries.delete(`${kind}:${key}`);
}
