// Writes one test's result where reporting.py reads it. A later result with the same id replaces it.
const { appendFileSync } = require('fs') // Tests replace such functions with fakes, so the real ones are taken now.
const { stringify } = JSON

module.exports = (runner, file, titles, outcome, message, id) => {
  const line = stringify({ file: file || '', title: titles.join(' > '), outcome, message, id })
  appendFileSync(`${__dirname}/${runner}.jsonl`, `${line}\n`)
}
