// Node loads this before any program. If the program is a test runner, or loads tape, it gets one more reporter.
const fs = require('fs')
const Module = require('module')
const start = require('./start.cjs')

const program = process.argv[1] || ''

function addArguments(...added) {
  const end = process.argv.indexOf('--', 2)
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added)
}

function addReporter(option, file) {
  if (!process.argv.some((word) => word.startsWith('--reporter'))) addArguments(`${option}=default`)
  addArguments(`${option}=${file}`)
}

// Vite refuses to read a file outside the project, but leaves one in node_modules to Node.
function asDependency(file) {
  fs.mkdirSync(`${__dirname}/node_modules`, { recursive: true })
  fs.writeFileSync(`${__dirname}/node_modules/${process.pid}.mjs`, `export { default } from '../${file}'\n`)
  return `${__dirname}/node_modules/${process.pid}.mjs`
}

// Any script may load tape. Node calls this function just before it runs a module, so it shows in no stack trace.
function waitForTape() {
  const lookUp = Module._nodeModulePaths
  Module._nodeModulePaths = function (folder) {
    if (/\/node_modules\/tape$/.test(folder) && fs.existsSync(`${folder}/lib/test.js`) && start('tape')) {
      require('./tape.cjs')(require(`${folder}/lib/test.js`))
    }
    return lookUp.call(this, folder)
  }
}

if (process.env.BEE_TEAM_REPORTERS === __dirname) {
  fs.appendFileSync(`${__dirname}/loaded`, '')
  if (!String(process.env.PATH).includes(`${__dirname}/bin`)) process.env.PATH = `${__dirname}/bin:${process.env.PATH}`
  if (/(^|\/)jest(\.js)?$|react-scripts\/scripts\/test(\.js)?$/.test(program)) {
    start('jest')
    addReporter('--reporters', `${__dirname}/jest.cjs`)
  } else if (/(^|\/)vitest(\.mjs)?$/.test(program)) {
    start('vitest')
    addReporter('--reporter', asDependency('vitest.mjs'))
  } else if (/(^|\/)_?mocha(\.c?js)?$/.test(program)) {
    addArguments(`--require=${__dirname}/mocha.cjs`)
  } else {
    waitForTape()
  }
}
