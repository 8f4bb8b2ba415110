// Starts workers, each with its own agent type and its own step's handoff schema.
import type { EngineInterface, ToolSpec } from 'claude-code'
import type { Spawn } from './protocol'

const SET_UP_MS = 5000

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

export async function spawn($: EngineInterface, order: Spawn) {
  workers.add(order.worker)
  if (order.tool) await offerTool($, order.tool)
  if (order.agent) await $.agent.register(order.agent)
  const started = await $.agent.spawn(order.spawn)
  if (started.agentId) workers.add(started.agentId)
  if (started.agentId && order.tool) settingUp.add(started.agentId)
  return started
}
