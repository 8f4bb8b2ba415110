// The JSON lines between this module and `bee-team module`. beeteam/claude/module/ is the other end.
import type { AgentSpawnArgs, EngineInterface, ToolCallArgs, ToolSpec } from 'claude-code'

export type Row = { mark: string; color: string; step: string; doing: string; time: string; tokens: string }

/** The live view, with every word and number already chosen. */
export type View = { title: string; rows: Row[]; totals: string; footer: string; now: string[] }

export type Reply = { text: string; exitCode?: number }

export type Verdict = { isRefused: boolean; text: string; goesIdle?: boolean }

/** The answer to a `permit` order. `deny` is the client's reason. */
export type Permission = { allow: true } | { deny: string }

export type Spawn = {
  worker: string
  spawn: AgentSpawnArgs
  agent?: Parameters<EngineInterface['agent']['register']>[0]
  tool?: ToolSpec
}

/** What Python asks for. An order with an `id` is answered by a `done` report. */
export type Order = { id?: number } & (
  | { do: 'reply'; reply: Reply }
  | { do: 'pass' }
  | { do: 'drive'; workers: string[] }
  | { do: 'offer'; tool: ToolSpec }
  | ({ do: 'spawn' } & Spawn)
  | { do: 'send'; to: string; text: string }
  | { do: 'stop'; input: ToolCallArgs }
  | { do: 'call'; input: ToolCallArgs }
  | { do: 'list' }
  | { do: 'ask'; id: number; input: Record<string, unknown> }
  | { do: 'draft'; prompt: string }
  | { do: 'fill'; text: string }
  | { do: 'withdraw'; ask: number }
  | { do: 'permit'; command: string; isApproved: boolean }
  | { do: 'confine'; argv: string[] }
  | { do: 'judge'; call: string; verdict: Verdict }
  | { do: 'notify'; text: string }
  | { do: 'log'; text: string }
  | { do: 'show'; markdown: string; digest: string }
  | { do: 'view'; view: View | null }
)

/** What the client did. A process's first report is a `command`, or `loaded` if the module has just been loaded. */
export type Report =
  | { on: 'command'; command: string; args: string }
  | { on: 'loaded' }
  | { on: 'input' }
  | { on: 'done'; id: number; value?: unknown; error?: string }
  | { on: 'handoff'; agent: string; call: string; fields: unknown }
  | { on: 'objection'; agent: string; call: string; hook: string; text: string }
  | { on: 'response'; agent: string; parent?: string; usage: unknown; calls: unknown }
  | { on: 'turn' | 'leaving'; agent: string }
  | { on: 'report'; agent: string; text: string }
