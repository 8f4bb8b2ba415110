// A reporter for vitest.
import { createRequire } from 'node:module'

const record = createRequire(import.meta.url)('./record.cjs')
const stack = (error) => error.stack?.includes(error.message) ? error.stack : `${error.name}: ${error.message}`
const text = (errors) => errors.map((error) => `${stack(error)}\n${error.diff ?? ''}`).join('\n')

function report(file, task, titles) {
  const errors = task.result?.errors ?? []
  if (task.tasks) {
    if (errors.length) record('vitest', file, titles, 'broken', text(errors))
    for (const inner of task.tasks) report(file, inner, [...titles, inner.name])
  } else {
    record('vitest', file, titles, { pass: 'passed', fail: 'failed' }[task.result?.state] ?? 'skipped', text(errors))
  }
}

export default class {
  onInit(vitest) {
    this.state = vitest.state
  }

  // vitest 2 calls only this, vitest 4 only the next, and vitest 3 both.
  onFinished() {
    this.onTestRunEnd()
  }

  onTestRunEnd() {
    if (this.reported) return
    this.reported = true
    for (const file of this.state.getFiles()) report(file.filepath, file, [])
    for (const error of this.state.getUnhandledErrors()) {
      record('vitest', error.VITEST_TEST_PATH, ['an unhandled error'], 'broken', text([error]))
    }
  }
}
