// The tool by which the session's model starts a team, once the user has agreed.
import type { EngineInterface, On, ToolSpec } from 'claude-code'
import { isWorker } from './workers'

const START = 'mcp__team__start'
const TOOL: ToolSpec = {
  name: 'start',
  description: 'Asks the user to start a team, when they want "the team" to do something.',
  inputSchema: {
    type: 'object',
    properties: {
      team: { type: 'string', description: 'prove, fix, review, debug, ...' },
      task: { type: 'string', description: 'All it must know. For prove or review: a PR, a range or nothing' },
    },
    required: ['team'],
  },
  isDeferred: false,
}
const TEAM_NAME = /^\w[\w.:/-]{0,99}$/
const OWN_COMMAND = /^(audit|debug|develop|fix|plan|prove|review)$/
const MOST_CHARACTERS = 4000
const YES = 'Start'
const NO = "Don't start"

/** The commands that the user has agreed to. The client takes none until the turn has ended. */
const agreed: { command: string; args: string }[] = []

/** After `--` nothing is a flag, so the model cannot allow a command or post a review. */
function commandFor(team: string, task: string) {
  const rest = task && `-- ${task}`
  if (OWN_COMMAND.test(team)) return { command: `team:${team}`, args: rest }
  return { command: 'team:run', args: `${team} ${rest}`.trim() }
}

async function start($: EngineInterface, team: string, task: string) {
  if (!TEAM_NAME.test(team)) return { deny: 'Give the name of one team, such as prove, fix or review.' }
  if (task.length > MOST_CHARACTERS) return { deny: `The task is over ${MOST_CHARACTERS} characters. Shorten it.` }
  const question = task ? `${task}\n\nStart the ${team} team on this?` : `Start the ${team} team?`
  const answer = await $.ui.ask(question, { header: 'Team', options: [YES, NO] }).catch(() => NO)
  if (answer === NO) return { deny: 'The user did not agree, and nothing was started.' }
  if (answer !== YES) return { deny: `Nothing was started. The user says: ${answer}` }
  agreed.push(commandFor(team, task))
  return { result: 'The team starts now, and reports to the user itself.', isEnd: true as const }
}

export function registerStartTool(on: On): void {
  // A headless session has no one to ask.
  on('session.start', { isInteractive: true }, async ($, e, next) => {
    if (!(await isWorker($, undefined))) await $.tool.register(TOOL)
    return next(e)
  })

  on('tool.offer', { tool: START }, (_, e, next) => (e.agentId ? { isOffered: false } : next(e)))

  // The tool's own question is put in every permission mode, so the client need not ask too.
  on('tool.check', { tool: START }, async (_, e, next) => {
    const own = await next(e)
    return own.decision === 'deny' ? own : { decision: 'allow' }
  })

  on('tool.run', { tool: START }, ($, e) => {
    const { team, task }: { team?: unknown; task?: unknown } = Object(e)
    return start($, String(team ?? '').trim(), String(task ?? '').trim())
  })

  on('turn.complete', { isAborted: false }, ($, e, next) => {
    if (e.agentId) return next(e)
    for (const command of agreed.splice(0)) {
      void $.command.run(command).catch(error => $.ui.log(`/${command.command} could not start: ${error}`))
    }
    return next(e)
  })

  on('turn.complete', { isAborted: true }, (_, e, next) => {
    if (!e.agentId) agreed.length = 0
    return next(e)
  })
}
