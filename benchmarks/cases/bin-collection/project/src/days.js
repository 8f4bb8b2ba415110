const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS = [
  "January", "February", "March", "April", "May", "June",
  "July", "August", "September", "October", "November", "December",
];

export function parseDay(text) {
  if (!/^\d{4}-\d{2}-\d{2}$/.test(text)) {
    throw new Error(`Not a day: ${text}`);
  }
  return new Date(text);
}

export function spoken(date) {
  return `${WEEKDAYS[date.getDay()]} ${date.getDate()} ${MONTHS[date.getMonth()]}`;
}
