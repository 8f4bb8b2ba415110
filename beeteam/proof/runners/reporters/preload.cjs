// Node loads this before any program. If the program is jest or vitest, it gets one more reporter.
const fs = require('fs')
const path = require('path')

const program = process.argv[1] || ''
const runner = /(^|\/)jest(\.js)?$|react-scripts\/scripts\/test(\.js)?$/.test(program) ? 'jest'
  : /(^|\/)vitest(\.mjs)?$/.test(program) ? 'vitest' : ''

const wanted = process.env.BEE_TEAM_REPORTERS === __dirname
const wrappers = path.join(__dirname, 'bin')
if (wanted && !runner && !String(process.env.PATH).includes(wrappers)) process.env.PATH = `${wrappers}:${process.env.PATH}`

if (wanted && runner) {
  delete process.env.BEE_TEAM_REPORTERS // A runner that one of the tests starts is left alone.
  fs.appendFileSync(path.join(__dirname, 'starts'), `${runner}\n`)
  const [option, file] = runner === 'jest' ? ['--reporters', 'jest.cjs'] : ['--reporter', 'vitest.mjs']
  const added = [`${option}=${path.join(__dirname, file)}`]
  if (!process.argv.some((word) => word.startsWith('--reporter'))) added.unshift(`${option}=default`)
  const end = process.argv.indexOf('--', 2)
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added)
}
