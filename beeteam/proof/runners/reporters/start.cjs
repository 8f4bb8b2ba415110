// Notes that a runner has started, and takes the reporters out of the environment that its tests will see.
// Returns false in a runner that a test has started, which is left alone.
const fs = require('fs')

function remove(variable, part, separator) {
  if (!part || !process.env[variable]) return
  const rest = `${process.env[variable]}${separator}`.split(`${part}${separator}`).join('').slice(0, -1)
  if (rest) process.env[variable] = rest
  else delete process.env[variable]
}

module.exports = (runner) => {
  if (process.env.BEE_TEAM_REPORTERS !== __dirname) return false
  fs.appendFileSync(`${__dirname}/starts`, `${runner}\n`)
  remove('PATH', `${__dirname}/bin`, ':')
  remove('PYTHONPATH', `${__dirname}/python`, ':')
  remove('NODE_OPTIONS', `--require "${__dirname}/preload.cjs"`, ' ')
  remove('PYTEST_ADDOPTS', process.env.BEE_TEAM_PYTEST_OPTIONS, ' ')
  delete process.env.BEE_TEAM_PYTEST_OPTIONS
  delete process.env.BEE_TEAM_REPORTERS
  return true
}
