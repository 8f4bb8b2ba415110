// Rewritten this spring: a round used to move to the day before a holiday.
const moved = new Map([
  ["2024-01-01", "2024-01-02"],
  ["2024-03-11", "2024-03-12"],
  ["2024-07-04", "2024-07-05"],
]);

export function shifted(day) {
  return moved.get(day) ?? day;
}
