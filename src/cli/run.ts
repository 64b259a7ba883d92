import { printable } from "../io/terminal-text.js";
import { htmlReport } from "../report/html/report.js";
import type { RunContext } from "../study/run/context.js";
import { heedSignals } from "../study/run/interruptible.js";
import { formatResult } from "../study/run/result.js";
import { createProgressBar } from "./progress-bar.js";

/** Flags as commander gives them. The library checks their values. */
export type Flags = Record<string, unknown>;

const SIGNALS = ["SIGINT", "SIGTERM"];
const ECHO_MS = 500;

/** A signal that Ctrl-C or a request to terminate aborts. A second one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    controller.abort();
    // npm passes a terminal's Ctrl-C on, so one key press can arrive twice.
    setTimeout(() => SIGNALS.map((name) => process.off(name, interrupt)), ECHO_MS).unref();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return controller.signal;
}

/** Runs a library function with a command's flags, and prints its result as text or JSON. `passed: false` means exit code 1. */
export async function runCommand<Options, Outcome extends object>(
  { json, threads, queue, out, python, timeout, ...options }: Flags,
  work: (options: Options, context: RunContext) => Outcome | Promise<Outcome>,
  render: (result: Outcome) => string,
): Promise<void> {
  const bar = createProgressBar();
  const context: RunContext = {
    ...({ threads, queue, out, python, timeout } as RunContext),
    signal: interruption(),
    onProgress: bar.update,
    report: htmlReport,
    onNotice(notice) {
      bar.clear();
      console.error(printable(notice));
    },
  };
  try {
    const result = await work(options as Options, context);
    await heedSignals(context.signal);
    bar.clear();
    process.stdout.write(json ? formatResult(result) : `${printable(render(result))}\n`);
    const { warnings = [], passed }: { warnings?: readonly string[]; passed?: boolean } = result;
    for (const warning of warnings) console.error(`warning: ${printable(warning)}`);
    if (passed === false) process.exitCode = 1;
  } finally {
    bar.clear();
  }
}
