// Puts a command that a model wrote to the user's permission rules.
import type { EngineInterface, On } from 'claude-code'
import type { Permission } from './protocol'

const DESCRIPTION = "Run a team's check, in a copy of the project"
const permitting = new Set<string>()

/**
 * Resolves with whether the command may run. It is put to the client as it was written, so that rules, hooks
 * and the usual dialog all see it so. One that the user has approved meets only the rules that deny.
 */
export async function permit($: EngineInterface, command: string, isApproved: boolean): Promise<Permission> {
  if (isApproved) {
    const { decision, reason } = await $.tool.check({ tool: 'Bash', input: { command } })
    if (decision === 'deny') return { deny: reason || 'a rule denies it' }
    return { allow: true }
  }
  permitting.add(command)
  try {
    const called = await $.agent.call({ tool: 'Bash', input: { command, description: DESCRIPTION } })
    if (called.deny) return { deny: called.deny }
    if (called.isError) return { deny: called.text || 'it was not allowed' }
    return { allow: true }
  } finally {
    permitting.delete(command)
  }
}

export function registerChecks(on: On): void {
  // `tool.run` comes once a call is allowed. Answering it keeps the command from running in the user's own tree.
  on('tool.run', { tool: 'Bash', description: DESCRIPTION }, (_, e, next) =>
    permitting.size && !e.agentId ? { result: { stdout: '', stderr: '', interrupted: false } } : next(e),
  ).catch(() => ({ deny: 'bee-team could not ask for this check.' }))
}
