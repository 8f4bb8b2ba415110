// Starts workers, each with its own agent type and its own step's handoff schema.
import type { EngineInterface, ToolSpec } from 'claude-code'
import type { Spawn } from './protocol'

const SET_UP_MS = 3000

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
  for (let waited = 0; waited < SET_UP_MS && [...settingUp].some(id => !underWay.has(id)); waited += 10) {
    await $.clock.sleep(10)
  }
  settingUp.clear()
  await $.tool.register(tool)
  offered = JSON.stringify(tool)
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
