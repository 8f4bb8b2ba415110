import { parseDay } from "./days.js";
import { shifted } from "./holidays.js";

const rounds = [
  { street: "Elm Street", bin: "recycling", day: "2024-03-12" },
  { street: "Elm Street", bin: "garden waste", day: "2024-03-21" },
  { street: "Oak Avenue", bin: "recycling", day: "2024-03-14" },
];

export function collections(street) {
  return rounds
    .filter((round) => round.street === street)
    .map((round) => ({ bin: round.bin, date: parseDay(shifted(round.day)) }))
    .sort((a, b) => a.date - b.date);
}
