// Listens to mocha beside its one reporter, which stays the user's.
const EventEmitter = require('events')
const record = require('./record.cjs')
const start = require('./start.cjs')

function describe(error) {
  const text = String(error?.stack ?? error)
  const values = error?.showDiff === false || error?.expected === undefined ? [] : [error.expected, error.actual]
  const message = text.includes(error?.message ?? '') ? text : `${error.message}\n${text}`
  return [message, ...values.map((value, index) => `${'+-'[index]}${require('util').inspect(value)}`)].join('\n')
}

// One old failure must not keep the other tests from running.
function neverBail(suite) {
  suite._bail = false
  suite.suites.forEach(neverBail)
}

function listen(runner) {
  let ended = 0
  const note = (test, outcome, error) => {
    const titles = test.titlePath().filter(Boolean)
    record('mocha', test.file ?? test.parent?.file, titles, outcome, error && describe(error), `${process.pid} ${ended}`)
    if (outcome !== 'started') ended += 1
  }
  neverBail(runner.suite)
  runner.on('test', (test) => note(test, 'started'))
  runner.on('pass', (test) => note(test, 'passed'))
  runner.on('pending', (test) => note(test, 'skipped'))
  runner.on('fail', (test, error) => {
    if (test.titlePath) note(test, test.type === 'hook' ? 'broken' : 'failed', error)
  })
}

// mocha hands its runner to no plugin, so it is known by its first event. A file is broken until it has loaded.
if (start('mocha')) {
  const emit = EventEmitter.prototype.emit
  EventEmitter.prototype.emit = function (event, ...values) {
    if (event === 'pre-require' || event === 'post-require') {
      record('mocha', values[1], [], event === 'pre-require' ? 'broken' : 'withdrawn', '', `${process.pid} loading`)
    } else if (event === 'start' && this.suite && this.stats) {
      EventEmitter.prototype.emit = emit
      record('mocha', '', [], 'withdrawn', '', `${process.pid} loading`)
      listen(this)
    }
    return emit.call(this, event, ...values)
  }
}
