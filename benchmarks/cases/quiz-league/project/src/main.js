import { ranked } from "./places.js";
import { rounds } from "./rounds.js";
import { totals } from "./scores.js";

function row({ place, team, points }) {
  return `${place}. ${team.padEnd(10)}${String(points).padStart(3)}`;
}

console.log(`After ${rounds.length} rounds`);
for (const standing of ranked(totals(rounds))) {
  console.log(row(standing));
}
console.log("Next quiz: Thursday at eight.");
