// Draws the run: a pane in a wide terminal, else a band above the prompt, and at the end the report.
import type { EngineInterface, On } from 'claude-code'
import type { View } from './protocol'

declare module 'claude-code' {
  interface PluginComponents {
    team: { report: { text: string } }
  }
}

const PANE = 'run'
const PANE_FROM_COLUMNS = 100
const FENCE = /^(`{3,})(\w*)\n([\s\S]*?)\n\1$/gm

export const screen = { columns: 0, hasPane: false }
let view: View | null = null
const questions = new Map<number, AbortController>()

export async function showView($: EngineInterface, next: View | null): Promise<void> {
  const before = view
  if (JSON.stringify(next) === JSON.stringify(before)) return
  view = next
  if (!next) {
    screen.hasPane = false
    await $.ui.close({ id: PANE })
  } else if (before ? screen.hasPane && before.rows.length !== next.rows.length : screen.columns >= PANE_FROM_COLUMNS) {
    screen.hasPane = (await $.ui.open({ id: PANE, title: 'Team', rows: next.rows.length + 4, columns: 64 })).isPlaced
  }
  $.ui.invalidate('ui.render')
}

export async function showReport($: EngineInterface, markdown: string, digest: string): Promise<void> {
  await $.session.append({
    message: { type: 'system', name: 'team.report', content: [{ type: 'text', text: markdown }] },
  })
  if (digest) await $.session.append({ message: { type: 'user', content: [{ type: 'text', text: digest }] } })
}

/** Resolves with the answers by question. `$.ui.ask` would show no descriptions, and could not be withdrawn. */
export async function ask($: EngineInterface, id: number, input: Record<string, unknown>): Promise<unknown> {
  const asking = new AbortController()
  questions.set(id, asking)
  const { result } = await $.agent.call({ tool: 'AskUserQuestion', input }, { signal: asking.signal })
  questions.delete(id)
  return (result as { answers?: unknown } | undefined)?.answers ?? {}
}

export function withdraw(id: number): void {
  questions.get(id)?.abort()
}

/** Every fence is read to its end, so that what only looks like a diff inside another fence stays text. */
function splitAtDiffs(markdown: string): { isDiff: boolean; text: string }[] {
  const parts = []
  let from = 0
  for (const fence of markdown.matchAll(FENCE)) {
    const [whole, , label, source = ''] = fence
    if (label !== 'diff' || !source.startsWith('@@ ')) continue
    parts.push({ isDiff: false, text: markdown.slice(from, fence.index).trim() }, { isDiff: true, text: source })
    from = fence.index + whole.length
  }
  return [...parts, { isDiff: false, text: markdown.slice(from).trim() }].filter(part => part.text)
}

export function registerView(on: On): void {
  on('ui.close', { id: PANE }, ($, e, next) => {
    screen.hasPane = false
    $.ui.invalidate('ui.render')
    return next(e)
  })

  on('ui.render', { component: 'Pane', requestId: PANE }, ($, e, next) => {
    if (!view) return next(e)
    const { Box, Text } = $.ui.resolve(e)
    const gap = e.props.placement === 'inline' ? 0 : 1
    const width = Math.max(...view.rows.map(row => row.step.length))
    return (
      <Box flexDirection="column" paddingX={1}>
        <Box marginBottom={gap}>
          <Text weight="bold" wrap="truncate">
            {view.title}
          </Text>
        </Box>
        {view.rows.map(row => (
          <Box key={row.step} gap={1}>
            <Box flexShrink={0}>
              <Text color={row.color}>{`${row.mark} ${row.step.padEnd(width)} `}</Text>
            </Box>
            <Box flexGrow={1}>
              <Text dimColor wrap="truncate">
                {row.doing}
              </Text>
            </Box>
            <Box flexShrink={0}>
              <Text dimColor>{`${row.time.padStart(7)} ${row.tokens.padStart(6)}`}</Text>
            </Box>
          </Box>
        ))}
        <Box marginTop={gap}>
          <Text wrap="truncate">{view.totals}</Text>
        </Box>
        <Text dimColor>{view.footer}</Text>
      </Box>
    )
  })

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => {
    if (!view || screen.hasPane || e.props.hasSurvey) return next(e)
    const { Box, Text } = $.ui.resolve(e)
    return (
      <Box flexDirection="column">
        <Text wrap="truncate">{view.totals}</Text>
        {view.now.map(line => (
          <Text dimColor wrap="truncate">
            {line}
          </Text>
        ))}
      </Box>
    )
  })

  on('ui.render', { plugin: 'team', component: 'report' }, ($, e) => {
    const { Box, Code, Markdown } = $.ui.resolve(e)
    return (
      <Box flexDirection="column" gap={1} marginTop={1} paddingX={2}>
        {splitAtDiffs(e.props.text).map(part =>
          part.isDiff ? <Code format="diff" source={part.text} /> : <Markdown text={part.text} />,
        )}
      </Box>
    )
  })
}
