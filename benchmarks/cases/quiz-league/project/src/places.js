function bestFirst(a, b) {
  return b.points - a.points || a.team.localeCompare(b.team);
}

export function ranked(scores) {
  const sorted = [...scores].sort(bestFirst);
  let place = 0;
  return sorted.map((score, index) => {
    if (index === 0 || score.points !== sorted[index - 1].points) {
      place = index + 1;
    }
    return { ...score, place };
  });
}
