// A reporter for `node --test`. It prints nothing.
const fs = require('fs')
const path = require('path')
const record = require('./record.cjs')

module.exports = async function* (events) {
  const titles = []
  const printed = {}
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name)
    if (type === 'test:stderr') printed[path.resolve(data.file)] = ((printed[path.resolve(data.file)] ?? '') + data.message).slice(-8000)
    if (type !== 'test:pass' && type !== 'test:fail') continue
    const error = data.details?.error
    const cause = error?.cause ?? error
    const message = cause ? cause.stack ?? String(cause) : ''
    const file = data.file?.startsWith('file:') ? require('url').fileURLToPath(data.file) : data.file
    const whole = path.resolve(data.name)
    const name = [...titles.slice(0, data.nesting), data.name]
    if (data.nesting === 0 && !(data.line > 1) && (!file || whole === file) && fs.existsSync(whole)) {
      wholeFile(whole, error && `${printed[whole] ?? ''}${message}`)
    } else if (data.details?.type !== 'suite') {
      record('node', file, name, data.skip || data.todo ? 'skipped' : error ? 'failed' : 'passed', message)
    } else if (error && error.failureType !== 'subtestsFailed') {
      record('node', file, name, 'broken', message)
    }
  }
}

// Node reports on a file as a whole when it crashed or declared no test. A plain script of assertions is a test itself.
function wholeFile(file, failure) {
  const source = fs.readFileSync(file, 'utf8')
  const script = !source.includes('node:test') && source.includes('assert')
  if (script && (!failure || failure.includes('AssertionError'))) {
    record('node', file, ['the script'], failure ? 'failed' : 'passed', failure)
  } else if (failure) {
    record('node', file, [], 'broken', failure)
  }
}
