export const rounds = [
  [
    { team: "Owls", points: 9 },
    { team: "Badgers", points: 7 },
    { team: "Herons", points: 6 },
    { team: "Moles", points: 8 },
  ],
  [
    { team: "Owls", points: 8 },
    { team: "Badgers", points: 7 },
    { team: "Herons", points: 8 },
  ],
];
