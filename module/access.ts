// Has the client judge a worker's call in its copy as it would the same call in the project.
import type { EngineInterface, On, ToolCheckInput, ToolCheckResult } from 'claude-code'
import { relay } from './relay'

const TOOLS = /^(Read|Grep|Glob|Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor)$/

/** The call as it would read in the project, then in the folder by which rules name all copies. Else there is none. */
async function twinsOf($: EngineInterface, e: ToolCheckInput): Promise<unknown[]> {
  const { agentType, transcriptPath } = await $.session.info()
  if (!e.agentId && !agentType) return []
  const event = {
    session_id: await $.session.id(),
    cwd: await $.session.cwd(),
    transcript_path: transcriptPath,
    agent_id: e.agentId,
    tool_name: e.tool,
    tool_input: e.input,
  }
  const init = { env: await $.process.hookEnv(), stdin: JSON.stringify(event) }
  const { stdout } = await $.process.run([`${$.plugin.root}/hooks/call-python`, 'twins'], init)
  return JSON.parse(stdout || '{}').twins ?? []
}

/** Whether a rule, a setting or a hook made the verdict. The client's own question about a strange folder is not. */
function isDeliberate({ decision, rule, setting, hook, plugin }: ToolCheckResult): boolean {
  return decision === 'deny' || (decision === 'ask' && Boolean(rule ?? setting ?? hook ?? plugin))
}

/** The client's own reason names the project's file, which the worker is not about to touch. */
function whyInCopy({ decision, rule, reason }: ToolCheckResult): string | undefined {
  const verb = decision === 'deny' ? 'denies' : 'asks about'
  return rule ? `The rule ${rule} ${verb} this, in a copy as in the project.` : reason
}

export function registerAccess(on: On): void {
  on('tool.check', { tool: TOOLS }, async ($, e, next) => {
    const own = await next(e)
    if (!relay.driver || !e.tool_use_id || own.decision === 'deny') return own
    const twins = await twinsOf($, e)
    const [inProject, asCopy] = await Promise.all(twins.map(input => $.tool.check({ tool: e.tool, input })))
    if (!inProject) return own
    if (isDeliberate(inProject)) return { ...inProject, reason: whyInCopy(inProject) }
    if (isDeliberate(own)) return own
    return [inProject, asCopy].find(verdict => verdict?.decision === 'allow') ?? own
  })
}
