// Holds a Python process open, passes it reports, and carries out its orders.
import type { Child, EngineInterface } from 'claude-code'
import { permit } from './checks'
import { draft } from './drafts'
import type { Order, Reply, Report, Verdict } from './protocol'
import { confine } from './sandbox'
import { ask, showReport, showView, withdraw } from './view'
import { inTurn, offerTool, spawn, workers } from './workers'

type Opening = Extract<Report, { on: 'command' | 'loaded' }>

const PIECE = 1_000_000 // UTF-16 units, of 3 bytes at most. The client takes 4 MiB in one call.
const EXIT_MS = 500

/** `driver` is the process that hears of the workers. `isLed` says that a run was left to the session's model. */
export const relay: { driver?: Child; isLed: boolean } = { isLed: false }
export let loaded: () => void
/** Resolves once a run that was under way when the module loaded has its process again. */
export const loading = new Promise<void>(resolve => {
  loaded = resolve
})
/** The processes that are listened to, each with the function that sends it a line. */
const held = new Map<Child, (line: string) => Promise<boolean>>()
const judging = new Map<string, (verdict: Verdict | undefined) => void>()

/** Starts a process, and resolves with its reply. There is none if the command is left to the lead driver. */
export async function open($: EngineInterface, opening: Opening): Promise<Reply | undefined> {
  const env = await $.process.hookEnv()
  const argv = [`${$.plugin.root}/bin/bee-team`, '--data', env.CLAUDE_PLUGIN_DATA ?? '', 'module']
  const session = {
    session_id: await $.session.id(),
    cwd: await $.session.cwd(),
    transcript_path: (await $.session.info()).transcriptPath,
    agent_limit: (await $.agent.limits()).concurrent,
    permission_mode: (await $.state.get({ plugin: 'engine', key: 'mode' })).value,
  }
  const { token } = await $.process.open({ argv, env: { ...env, BEE_MODULE: '1' } })
  held.set(token, sender($, token))
  void send(token, { ...opening, session })
  return new Promise((answer, fail) => {
    void listen($, token, answer)
      .catch(error => {
        if (relay.driver === token) complain($, 'follow the run', error)
        fail(error)
      })
      .finally(() => letGo($, token))
  })
}

export async function report(event: Report): Promise<void> {
  await loading
  if (relay.driver) await send(relay.driver, event)
}

/** Resolves with no verdict if no process is there to give one. */
export async function judge(question: Extract<Report, { call: string }>) {
  await loading
  if (!relay.driver) return undefined
  const verdict = new Promise<Verdict | undefined>(resolve => judging.set(question.call, resolve))
  try {
    return (await send(relay.driver, question)) ? await verdict : undefined
  } finally {
    judging.delete(question.call)
  }
}

export function complain($: EngineInterface, task: string, error: unknown): void {
  $.ui.log(`bee-team could not ${task}: ${error}\nSee /team:health, and go on with /team:resume`)
}

/** Resolves with whether the process got the message. */
async function send(token: Child, message: object): Promise<boolean> {
  return (await held.get(token)?.(`${JSON.stringify(message)}\n`)) ?? false
}

/**
 * Returns a function that sends a line. One loop, started here, writes them all in order. A worker's hook must not
 * write by itself, since the client aborts whatever that hook has started when the worker is stopped.
 */
function sender($: EngineInterface, token: Child): (line: string) => Promise<boolean> {
  const waiting: { line: string; done: (isSent: boolean) => void }[] = []
  let wake = () => {}
  void (async () => {
    for (;;) {
      const next = waiting.shift()
      if (!next) {
        await new Promise<void>(resolve => {
          wake = resolve
        })
        continue
      }
      try {
        await write($, token, next.line)
        next.done(true)
      } catch (error) {
        next.done(await giveUp($, token, error).catch(() => false))
      }
    }
  })()
  return line =>
    new Promise(done => {
      waiting.push({ line, done })
      wake()
    })
}

async function write($: EngineInterface, token: Child, line: string): Promise<void> {
  for (let start = 0; start < line.length; ) {
    const splitsPair = (line.codePointAt(start + PIECE - 1) ?? 0) > 0xffff
    const end = splitsPair ? start + PIECE - 1 : start + PIECE
    await $.process.send({ token, text: line.slice(start, end) })
    start = end
  }
}

/** A process that has ended cannot be written to, and `listen` says why it ended. Any other would wait for ever. */
async function giveUp($: EngineInterface, token: Child, error: unknown): Promise<false> {
  await $.clock.sleep(EXIT_MS)
  if (held.has(token)) {
    complain($, 'reach its engine', error)
    letGo($, token)
  }
  return false
}

async function listen($: EngineInterface, token: Child, answer: (reply: Reply | undefined) => void): Promise<void> {
  let [unread, complaints, hasAnswered] = ['', '', false]
  for (;;) {
    const piece = await $.process.read({ token })
    if ('exit' in piece) {
      const text = complaints.trim() || 'bee-team ended without an answer. See: /team:health'
      if (!hasAnswered) answer({ text, exitCode: 3 })
      else if (piece.exit.code !== 0) $.ui.log(`${text}\nTo go on with the run: /team:resume`)
      return
    }
    if (!('text' in piece)) continue
    if (piece.stream === 'stderr') {
      complaints = (complaints + piece.text).slice(-1500)
      continue
    }
    const lines = (unread + piece.text).split('\n')
    unread = lines.pop() ?? ''
    for (const line of lines) {
      const order: Order = JSON.parse(line)
      if (order.do === 'reply' || order.do === 'pass') {
        hasAnswered = true
        relay.isLed ||= order.do === 'pass'
        answer(order.do === 'reply' ? order.reply : undefined)
      } else if (order.do === 'view') {
        await obey($, token, order) // A pane is placed at any width only while the user's command still runs.
      } else {
        void obey($, token, order)
      }
    }
  }
}

/** A process that no one listens to must not go on holding its run. */
function letGo($: EngineInterface, token: Child): void {
  held.delete(token)
  void $.process.close({ token }).catch(() => {}) // It has usually ended by itself.
  if (relay.driver !== token) return
  relay.driver = undefined
  for (const resolve of judging.values()) resolve(undefined)
  void showView($, null)
}

async function obey($: EngineInterface, token: Child, order: Order): Promise<void> {
  const outcome = await carryOut($, token, order).then(
    value => ({ value }),
    error => ({ error: String(error?.message ?? error) }),
  )
  if (order.id !== undefined) await send(token, { on: 'done', id: order.id, ...outcome })
  else if ('error' in outcome) complain($, `carry out "${order.do}"`, outcome.error)
}

async function carryOut($: EngineInterface, token: Child, order: Order): Promise<unknown> {
  switch (order.do) {
    case 'drive':
      relay.driver = token
      for (const name of order.workers) workers.add(name)
      return
    case 'offer':
      return offerTool($, order.tool)
    case 'spawn':
      return inTurn(() => spawn($, order))
    case 'send':
      return $.session.send({ to: order.to, text: order.text })
    case 'stop':
      return inTurn(() => $.tool.call(order.input))
    case 'call':
      return $.tool.call(order.input)
    case 'list':
      return $.agent.list()
    case 'ask':
      return ask($, order.id, order.input)
    case 'draft':
      return draft($, order.prompt)
    case 'fill':
      return $.prompt.fill({ text: order.text })
    case 'withdraw':
      return withdraw(order.ask)
    case 'permit':
      return permit($, order.command, order.isApproved)
    case 'confine':
      return confine($, order.argv)
    case 'judge':
      return judging.get(order.call)?.(order.verdict)
    case 'notify':
      return $.ui.notify(order.text, { title: 'bee-team' })
    case 'log':
      return $.ui.log(order.text)
    case 'show':
      return showReport($, order.markdown, order.digest)
    case 'view':
      return relay.driver === token && showView($, order.view)
  }
}
