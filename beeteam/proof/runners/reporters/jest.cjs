// A reporter for jest.
const record = require('./record.cjs')

module.exports = class {
  onTestResult(_test, { testFilePath, testResults, testExecError, failureMessage }) {
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const outcome = status === 'passed' || status === 'failed' ? status : 'skipped'
      record('jest', testFilePath, [...ancestorTitles, title], outcome, failureMessages.join('\n'))
    }
    if (testExecError) record('jest', testFilePath, [], 'broken', failureMessage || testExecError.message)
  }
}
