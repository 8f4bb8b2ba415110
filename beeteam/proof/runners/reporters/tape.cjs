// Listens to each of tape's tests and subtests.
const { inspect } = require('util')
const record = require('./record.cjs')

const watched = new WeakMap()
let count = 0

function declaringFile() {
  const limit = Error.stackTraceLimit
  Error.stackTraceLimit = 20
  const frames = String(new Error().stack).split('\n').slice(1)
  Error.stackTraceLimit = limit
  const files = frames.map((frame) => /(?:\(|at )(?:file:\/\/)?(\/.+?):\d+:\d+\)?$/.exec(frame)?.[1])
  return files.find((file) => file && file !== __filename && !file.includes('/node_modules/'))
}

function describe({ name, operator, expected, actual, at, error }) {
  const lines = [name, `operator: ${operator}`, `expected: ${inspect(expected)}`, `actual:   ${inspect(actual)}`]
  return [...lines, `at: ${at}`, error?.stack ?? ''].join('\n')
}

function watch(test, file, titles) {
  const state = { id: `${process.pid} ${count++}`, failures: [], ran: 0, skipped: 0 }
  watched.set(test, state)
  const note = (outcome) => record('tape', file, titles, outcome, state.failures.join('\n'), state.id)
  const end = () => {
    const idle = test._skip || test._todo || (state.skipped > 0 && state.ran === 0)
    note(state.failures.length ? 'failed' : idle ? 'skipped' : 'passed')
  }
  test.on('prerun', () => note('started'))
  test.on('test', (inner) => watched.has(inner) || watch(inner, file, [...titles, inner.name]))
  test.on('end', end)
  test.on('result', (result) => {
    if (typeof result === 'string') return
    if (result.skip || result.todo) state.skipped += 1
    else state.ran += 1
    if (result.ok || result.todo) return
    state.failures.push(describe(result))
    if (test.ended) end() // An assertion may come after the end.
  })
}

// tape's harness listens to a test as soon as it is declared, when the stack still shows where.
module.exports = (Test) => {
  const { on } = Test.prototype
  Test.prototype.on = function (event, listener) {
    if (event === 'prerun' && !watched.has(this)) watch(this, declaringFile(), [this.name])
    return on.call(this, event, listener)
  }
}
