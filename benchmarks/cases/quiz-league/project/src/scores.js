// TODO: check that a team that missed a round is not dropped.
export function totals(rounds) {
  const sums = new Map();
  for (const round of rounds) {
    for (const { team, points } of round) {
      sums.set(team, (sums.get(team) ?? 0) + points);
    }
  }
  return [...sums].map(([team, points]) => ({ team, points }));
}
