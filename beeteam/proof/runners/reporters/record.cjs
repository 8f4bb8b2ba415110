// Writes one test's result where reporting.py reads it.
const fs = require('fs')
const path = require('path')

module.exports = (runner, file, titles, outcome, message) => {
  const line = JSON.stringify({ file: file || '', title: titles.join(' > '), outcome, message })
  fs.appendFileSync(path.join(__dirname, `${runner}.jsonl`), `${line}\n`)
}
