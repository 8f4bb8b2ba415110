// Lets the user's own team hooks see and hold a worker, and answers the messages that the engine carries itself.
import type { ClassicResultOf, EngineInterface, On } from 'claude-code'
import { judge, report } from './relay'
import { isWorker } from './workers'

type Answer = ClassicResultOf['classic.TeammateIdle']

const LAST_WORD = 'Handed off.'
const CARRIED = 'carried by bee-team' // the summary that beeteam/claude/hooks/messages.py gives such a message

/** The teammates whose handoff was just accepted. One in a terminal pane has the id ''. */
export const goingIdle = new Set<string>()

/** Python may change an objection's words, or lift it once the worker has been held often enough. */
async function reviewed($: EngineInterface, agent: string, hook: string, result: Answer): Promise<Answer> {
  const { block: text, ...passed } = result
  if (text === undefined || !(await isWorker($, agent))) return result
  const verdict = await judge({ on: 'objection', agent, call: crypto.randomUUID(), hook, text })
  if (!verdict) return result
  return verdict.isRefused ? { ...result, block: verdict.text } : passed
}

export function registerTeamwork(on: On): void {
  // No team hook fires for a turn that a tool ends. A reply that is made here ends it too, and costs no request.
  on('turn.step', async function* (_, e, next) {
    if (!goingIdle.delete(e.agentId ?? '')) return yield* next(e)
    yield { kind: 'text', index: 0, text: LAST_WORD }
    yield { kind: 'stop', stopReason: 'end_turn', usage: null }
    return { turnId: e.turnId, index: e.index, answer: LAST_WORD, toolUses: [], stopReason: 'end_turn', usage: null }
  })

  // This fires as a task's owner ends its turn. When the task is ticked off, the call's own result has any objection.
  on('classic.TaskCompleted', { teammate_name: /./ }, async ($, e, next) =>
    reviewed($, e.agent_id ?? '', 'TaskCompleted', await next(e)),
  )

  on('classic.TeammateIdle', async ($, e, next) => {
    const result = await reviewed($, e.agent_id ?? '', 'TeammateIdle', await next(e))
    if (result.block === undefined) void report({ on: 'turn', agent: e.agent_id ?? '' })
    return result
  })

  on('tool.run', { tool: 'SendMessage', summary: CARRIED }, (_, e) => ({
    result: { success: true, message: String(e.message) },
  }))
}
