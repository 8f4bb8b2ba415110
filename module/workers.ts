// Starts workers, each with its own agent type and its own step's handoff schema.
import type { AgentSpawnArgs, AgentSpawnResult, EngineInterface, ToolSpec } from 'claude-code'
import type { Spawn } from './protocol'

const SET_UP_MS = 5000
const LOOK_MS = 50

/** The names and ids of the workers that this session's runs have started. */
export const workers = new Set<string>()

let offered = ''
let queue: Promise<unknown> = Promise.resolve()
const settingUp = new Set<string>()
const underWay = new Set<string>()

/** The one tool name has one schema at a time, and a terminal pane cannot be split while it closes. */
export function inTurn<T>(startOrStop: () => Promise<T>): Promise<T> {
  const done = queue.then(startOrStop)
  queue = done.catch(() => {})
  return done
}

/** With no id, whether this session is itself a teammate in a terminal pane. */
export async function isWorker($: EngineInterface, agentId: string | undefined): Promise<boolean> {
  return agentId ? workers.has(agentId) : Boolean((await $.session.info()).agentType)
}

export function noteRequest(agentId: string): void {
  underWay.add(agentId)
}

/** A worker keeps the schema that it starts with. */
export async function offerTool($: EngineInterface, tool: ToolSpec): Promise<void> {
  if (JSON.stringify(tool) === offered) return
  // A worker takes its tools a moment after its spawn has resolved, and before its first request.
  await until($, () => [...settingUp].every(id => underWay.has(id)))
  settingUp.clear()
  // A tool that is registered again is replaced some time later, and only its description tells when.
  const description = `${tool.description} Form ${crypto.randomUUID().slice(0, 4)}.`
  await $.tool.register({ ...tool, description })
  await until($, async () => (await $.tool.list()).some(listed => listed.description === description))
  offered = JSON.stringify(tool)
}

/** Gives up in the end, since a worker without its tool can still hand off in its last message. */
async function until($: EngineInterface, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = (await $.clock.now()) + SET_UP_MS
  while (!(await holds()) && (await $.clock.now()) < deadline) await $.clock.sleep(10)
}

/** Where the client keeps agents in the foreground, a spawn resolves only as its agent ends. The list knows sooner. */
async function start($: EngineInterface, spawn: AgentSpawnArgs): Promise<Partial<AgentSpawnResult>> {
  if ((await $.agent.limits()).isBackgroundEnabled) return $.agent.spawn(spawn)
  const before = new Set((await $.agent.list()).map(agent => agent.id))
  const spawned = $.agent.spawn(spawn)
  for (;;) {
    const started = await Promise.race([spawned, $.clock.sleep(LOOK_MS)])
    if (started) return started
    const listed = (await $.agent.list()).find(agent => agent.type === spawn.subagentType && !before.has(agent.id))
    if (listed) return { agentId: listed.id, teammateId: listed.teammateId }
  }
}

export async function spawn($: EngineInterface, order: Spawn) {
  workers.add(order.worker)
  if (order.tool) await offerTool($, order.tool)
  if (order.agent) await $.agent.register(order.agent)
  const started = await start($, order.spawn)
  if (started.agentId) workers.add(started.agentId)
  if (started.agentId && order.tool) settingUp.add(started.agentId)
  return started
}
