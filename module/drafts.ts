// Has the session's model write from its conversation, in one request that leaves the conversation as it is.
import type { EngineInterface, ModelForkResult, SessionMessage } from 'claude-code'

const MOST_CHARACTERS = 200_000
const MOST_OF_A_CALL = 2000

/** Resolves with the model's text, or with '' if there is no conversation. */
export async function draft($: EngineInterface, prompt: string): Promise<string> {
  const forked = await $.model.fork({ prompt })
  const reply = !forked.isAnswered && forked.reason === 'nothing-to-fork' ? await fromTranscript($, prompt) : forked
  if (reply.isAnswered) return reply.text
  if (reply.reason === 'nothing-to-fork' || reply.reason === 'empty-reply') return ''
  throw new Error(reply.reason === 'api-error' ? `the request failed (${reply.error})` : 'it was interrupted')
}

/** A resumed session has a conversation, but no request of its own to fork. */
async function fromTranscript($: EngineInterface, prompt: string): Promise<ModelForkResult> {
  const messages = await $.session.messages()
  if (!messages.some(message => message.role === 'assistant')) return { isAnswered: false, reason: 'nothing-to-fork' }
  const conversation = messages.map(asLine).join('\n').slice(-MOST_CHARACTERS)
  return $.model.complete({
    model: await $.session.model(),
    prompt: `The conversation, with a message on each line:\n${conversation}\n\n${prompt}`,
  })
}

function asLine({ role, text, toolUses }: SessionMessage): string {
  const calls = toolUses.map(use => ({
    tool: use.tool,
    input: JSON.stringify(use.input).slice(0, MOST_OF_A_CALL),
    output: use.text?.slice(-MOST_OF_A_CALL),
  }))
  return JSON.stringify({ role, text, calls })
}
