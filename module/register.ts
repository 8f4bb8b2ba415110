// The module driver's hooks. They relay and draw, and `bee-team module` decides everything.
import type { EngineInterface, Register } from 'claude-code'
import { registerAccess } from './access'
import { registerChecks } from './checks'
import { hideProveLine, registerProveLine } from './prove-line'
import { complain, judge, loaded, loading, open, relay, report } from './relay'
import { registerStartTool } from './start-tool'
import { goingIdle, registerTeamwork } from './teamwork'
import { registerView, screen } from './view'
import { isWorker, noteRequest, workers } from './workers'

const HANDOFF = 'mcp__team__handoff'
const COMMANDS =
  /^team:(apply|audit|cancel|debug|develop|fix|health|list|note|plan|prove|redo|resume|review|run|status|suggest|update)$/
const OWN_TYPES = /^team:bee-/
const GIT_STATUS = /^# gitStatus\n[\s\S]*?(?=^# |^Claude Code attached|^<\/system-reminder>|(?![\s\S]))/m
const CONSUMED = { consumed: 'the run has it' }

/** Makes each kind of call that a run needs, so that a client that lacks one is found before anything starts. */
async function tryClient($: EngineInterface): Promise<void> {
  await $.agent.list()
  await (await $.agent.register({ name: 'trial', description: 'A trial', prompt: 'A trial' })).dispose()
  await $.tool.list()
  await $.clock.now()
}

/** Most sessions have no open run, and start no Python. */
async function hasOpenRun($: EngineInterface, cwd: string): Promise<boolean> {
  for (let folder = cwd; folder.includes('/'); folder = folder.slice(0, folder.lastIndexOf('/'))) {
    const markers = await $.fs.list(`${folder}/.bee/runs/.open`).catch(() => [])
    if (markers.some(marker => marker.name.endsWith('.json'))) return true
  }
  return false
}

async function pickUp($: EngineInterface, cwd: string): Promise<void> {
  try {
    if (await hasOpenRun($, cwd)) await open($, { on: 'loaded' })
  } catch (error) {
    complain($, 'pick up the open run', error)
  } finally {
    loaded()
  }
}

export const register: Register = on => {
  registerView(on)
  registerChecks(on)
  registerAccess(on)
  registerTeamwork(on)
  registerProveLine(on)
  registerStartTool(on)

  // A reload ends the process that drove the run. A teammate in a terminal pane loads the module too.
  on('session.start', async ($, e, next) => {
    void pickUp($, e.cwd)
    return next(e)
  })

  on('command.run', { command: COMMANDS }, async ($, e, next) => {
    hideProveLine($)
    screen.columns = e.presentation.columns
    await tryClient($)
    const command = e.command.slice('team:'.length)
    const reply = await open($, { on: 'command', command, args: e.args }).catch(error =>
      next.signal.aborted ? { text: 'Interrupted.' } : Promise.reject(error),
    )
    return reply ?? next(e)
  }).catch(async ($, e, next) => {
    relay.isLed = true
    if (!next.called) await $.env.set('BEE_MODULE_FAULT', next.error.message).catch(() => {})
    return next(e)
  })

  on('prompt.submit', { origin: { kind: 'composer' } }, (_, e, next) => {
    void report({ on: 'input' })
    return next(e)
  })

  on('agent.offer', { agent: /^team:/ }, (_, e, next) =>
    e.agentId || (relay.isLed && !OWN_TYPES.test(e.agent)) ? next(e) : { isOffered: false },
  )

  // A teammate's type reads as its name. One in a terminal pane is its own client's main conversation.
  on('tool.offer', { tool: HANDOFF }, async ($, e) => {
    await loading
    const isOffered = e.agentId ? workers.has(e.subagentType?.replace('team:', '') ?? '') : await isWorker($, undefined)
    return { isOffered }
  })

  // The client's git status is of the user's tree, lists the client's own placeholders, and comes again with each
  // round. A worker's brief has the scope.
  on('prompt.attachment', { agentId: /./, text: /# gitStatus\n/ }, async ($, e, next) => {
    const agent = (await $.agent.list()).find(({ id }) => id === e.agentId)
    if (!OWN_TYPES.test(agent?.type ?? '')) return next(e)
    const text = e.text.replace(GIT_STATUS, '')
    return /^# /m.test(text) ? next({ ...e, text }) : { text: null }
  })

  // In auto mode the client would go on prompting a worker until it had also reported through this tool.
  on('tool.offer', { tool: 'SubagentHandback', subagentType: OWN_TYPES }, () => ({ isOffered: false }))

  on('tool.check', { tool: HANDOFF }, () => ({ decision: 'allow' }))

  on('tool.run', { tool: HANDOFF }, async (_$, e) => {
    const { tool: _, tool_use_id: call, agentId: agent = '', ...fields } = e
    const verdict = await judge({ on: 'handoff', agent, call, fields })
    if (!verdict) return { deny: 'Nothing took this handoff. Call once more, or end with it as a bee-handoff block.' }
    if (verdict.isRefused) return { deny: verdict.text }
    if (verdict.goesIdle) goingIdle.add(agent)
    return { result: verdict.text, isEnd: !verdict.goesIdle }
  })

  on('turn.step', { agentId: /./ }, async function* ($, e, next) {
    const agent = e.agentId ?? ''
    noteRequest(agent)
    const response = yield* next(e)
    if (relay.driver) {
      const parent = workers.has(agent) ? undefined : (await $.agent.list()).find(({ id }) => id === agent)?.parentId
      void report({
        on: 'response',
        agent,
        parent,

        usage: response.usage,
        calls: response.toolUses,
      })
    }
    return response
  })

  on('turn.complete', { agentId: /./ }, (_, e, next) => {
    void report({ on: 'turn', agent: e.agentId ?? '' })
    return next(e)
  })

  // Without these two, each worker's end would wake the session's model.
  on('agent.report', { subagentType: OWN_TYPES }, (_, e) => {
    void report({ on: 'report', agent: e.agentId, text: e.text })
    return CONSUMED
  })

  // The client would pass a yes to a shutdown request on to the session's model. The worker is stopped instead.
  on('tool.run', { tool: 'SendMessage' }, async ($, e, next) => {
    const { type, approve }: { type?: unknown; approve?: unknown } = Object(e.message)
    if (type !== 'shutdown_response' || approve !== true) return next(e)
    if (!relay.driver || !(await isWorker($, e.agentId))) return next(e)
    await report({ on: 'leaving', agent: e.agentId ?? '' })
    return { result: { success: true, message: 'You are being shut down.' }, isEnd: true }
  })

  // The wait also holds a pane's brief back until its handoff tool is there.
  on('session.receive', async (_, e, next) => {
    if (e.agentId || !('teammate' in e.origin)) return next(e)
    await loading
    return workers.has(e.origin.teammate) ? CONSUMED : next(e)
  })
}
