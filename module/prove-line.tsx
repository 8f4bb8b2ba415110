// The quiet line that offers a proof, after a turn in which the session's model changed source files.
import type { EngineInterface, On } from 'claude-code'
import { relay } from './relay'

const PROVE = 'team-prove'
const MAY_WRITE = /^(Write|Edit|MultiEdit|NotebookEdit|Bash|Agent)$/
const SOURCE =
  /\.(pyi?|pyx|ipynb|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|swift|mm?|[ch](pp|xx)?|cc|hh|exs?|erl|hs|ml|clj|dart|lua|pl|r|jl|zig|sh|bash|sql|tf)$/i

const turn = { mayHaveWritten: false, id: 0 }
let changed = 0

/** While this file exists, the line is off in every project. */
async function offSwitch($: EngineInterface): Promise<string> {
  return `${(await $.process.hookEnv()).CLAUDE_PLUGIN_DATA}/no-prove-line`
}

function show($: EngineInterface, count: number): void {
  if (count === changed) return
  changed = count
  $.ui.invalidate('ui.render')
}

/** A second hook on `command.run` would make the client show each command without its arguments. */
export function hideProveLine($: EngineInterface): void {
  turn.id += 1
  show($, 0)
}

/** Outside a repository git prints nothing, and there is no change to prove. */
async function git($: EngineInterface, ...args: string[]): Promise<string> {
  return (await $.process.run(['git', '--no-optional-locks', ...args], { cwd: await $.session.cwd() })).stdout
}

/** Asking git and the disk, and not the tool calls, also finds what a command wrote, and passes over an edit undone. */
async function countChanged($: EngineInterface, since: number): Promise<number> {
  const [top, status, committed] = await Promise.all([
    git($, 'rev-parse', '--show-toplevel'),
    git($, 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'),
    git($, 'log', `--since=${new Date(since).toISOString()}`, '--name-only', '-z', '--format=', '--no-show-signature'),
  ])
  const paths = new Set([...status.split('\0').map(entry => entry.slice(3)), ...committed.split('\0')])
  let count = 0
  for (const path of [...paths].filter(path => SOURCE.test(path))) {
    const file = await $.fs.stat(`${top.trimEnd()}/${path}`).catch(() => undefined) // It has been deleted.
    if (file && file.mtimeMs >= since) count += 1
  }
  return count
}

async function offer($: EngineInterface, durationMs: number): Promise<void> {
  const { id } = turn
  const since = (await $.clock.now()) - durationMs
  if (await $.fs.exists(await offSwitch($))) return
  const count = await countChanged($, since)
  if (id === turn.id) show($, count)
}

async function turnOff($: EngineInterface): Promise<void> {
  const path = await offSwitch($)
  await $.fs.write(path, '')
  hideProveLine($)
  $.ui.log(`That line is off for good. To have it back, delete ${path}`)
}

export function registerProveLine(on: On): void {
  let isInteractive = false

  on('session.start', { isInteractive: true }, (_, e, next) => {
    isInteractive = true
    return next(e)
  })

  on('tool.call', { tool: MAY_WRITE }, (_, e, next) => {
    turn.mayHaveWritten ||= isInteractive && !e.agentId && !relay.driver
    return next(e)
  })

  on('turn.complete', { reason: 'answer' }, ($, e, next) => {
    if (e.agentId || !turn.mayHaveWritten) return next(e)
    turn.mayHaveWritten = false
    void offer($, e.durationMs).catch(error => $.ui.log(`No changes were counted: ${error}`, { to: 'debug' }))
    return next(e)
  })

  on('turn.start', ($, e, next) => {
    hideProveLine($)
    return next(e)
  })

  on('session.end', { reason: 'clear' }, ($, e, next) => {
    hideProveLine($)
    return next(e)
  })

  // A command that `onPress` runs passes this plugin's hooks by, and would be left to the lead driver.
  on('ui.press', { element: PROVE }, ($, e, next) => {
    void $.command.run({ command: 'team:prove' }).catch(error => $.ui.log(`/team:prove could not start: ${error}`))
    return next(e)
  })

  // A letter presses a button only while the line has the focus. A digit would be taken from an empty prompt.
  on('ui.render', { component: 'AbovePrompt', props: { hasSurvey: false, isWorking: false } }, ($, e, next) => {
    if (!changed || relay.driver) return next(e)
    const { Box, Button, Text } = $.ui.resolve(e)
    const { isFocused } = e.props
    return (
      <Box gap={1}>
        <Text dimColor>{`${changed} ${changed === 1 ? 'file' : 'files'} changed ·`}</Text>
        <Button key={PROVE} label="Prove" plain autoFocus hotkey={isFocused ? 'p' : undefined} onPress={() => {}} />
        <Text dimColor>·</Text>
        <Button
          label="Never show this"
          plain
          dimColor
          hotkey={isFocused ? 'n' : undefined}
          onPress={() => turnOff($)}
        />
        {isFocused ? null : <Text dimColor>(ctrl+x tab)</Text>}
      </Box>
    )
  })
}
