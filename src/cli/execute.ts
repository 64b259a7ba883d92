import type { Command, Service } from "../commands/command.js";
import { htmlReport } from "../commands/html-report.js";
import { printable } from "../io/terminal-text.js";
import { renderText } from "../report/terminal.js";
import type { RunContext } from "../run/context.js";
import { heedSignals } from "../run/interruptible.js";
import { formatResult } from "../run/result.js";
import { createProgressBar } from "./progress-bar.js";

/** Where a command's words go, and what can stop it. */
export interface Terminal {
  /** To stdout. */
  print(text: string): void;
  /** To stderr. */
  warn(text: string): void;
  readonly signal: AbortSignal;
}

/** A result that has been printed, and did not pass its gate. */
export class CheckFailed extends Error {}

/** Runs a command, and prints its result as text or JSON. The command checks its options itself. */
export async function execute(
  command: Command | Service,
  options: object,
  flags: RunContext,
  isJson: boolean,
  { print, warn, signal }: Terminal,
): Promise<void> {
  const bar = createProgressBar();
  const context = {
    ...flags,
    signal,
    onProgress: bar.update,
    report: htmlReport,
    onNotice(notice: string): void {
      bar.clear();
      warn(`${printable(notice)}\n`);
    },
  };
  if ("serve" in command)
    return command.serve(options as never, context, (words, json) =>
      print(`${isJson ? JSON.stringify(json) : printable(words)}\n`),
    );

  let result: { readonly warnings?: readonly string[]; readonly passed?: boolean };
  try {
    result = await command.run(options as never, context);
    await heedSignals(signal);
  } finally {
    bar.clear();
  }
  print(isJson ? formatResult(result) : `${printable(renderText(command.view(result, context)))}\n`);
  for (const warning of result.warnings ?? []) warn(`warning: ${printable(warning)}\n`);
  if (result.passed === false) throw new CheckFailed();
}
