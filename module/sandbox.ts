// Starts a program in the session's sandbox, which only the client can do.
import type { EngineInterface } from 'claude-code'

const KEPT = 2000

/** Resolves with the end of what the program printed once it has exited, or with null if the sandbox is off. */
export async function confine($: EngineInterface, argv: string[]) {
  const printed = { stdout: '', stderr: '' }
  try {
    for await (const { stream, text } of $.process.spawn({ argv, sandbox: true })) {
      printed[stream] = (printed[stream] + text).slice(-KEPT)
    }
  } catch (error) {
    if (/sandbox is off/.test(String(error))) return null
    throw error
  }
  return printed
}
