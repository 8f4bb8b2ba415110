const names = [
  "Aubergine", "Basil", "Carrot", "Dill", "Endive", "Fennel",
  "Garlic", "Hyssop", "Iceberg", "Kale", "Leek", "Mint",
];
const returned = new Set(["Endive", "Kale"]);

const rows = names.map((name, index) => ({
  id: 100 + index * 10,
  name,
  pence: 150 + index * 5,
  retired: returned.has(name) ? null : false,
}));

export function after(id, limit) {
  return rows.filter((row) => row.id > id).slice(0, limit);
}
