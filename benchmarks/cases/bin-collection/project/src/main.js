import { spoken } from "./days.js";
import { collections } from "./schedule.js";

const street = process.argv[2] ?? "Elm Street";
const due = collections(street);
if (due.length === 0) {
  console.log(`No collections for ${street}.`);
}
for (const { bin, date } of due) {
  console.log(`Put out the ${bin} on ${spoken(date)}.`);
}
