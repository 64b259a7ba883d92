// The engine behind `import tickgap`. python/tickgap/engine.py writes a request on stdin, as a line of JSON, and reads
// events on stdout until one is the outcome. One process serves one request after another.

import { createInterface } from "node:readline";
import { InputError } from "../io/input-error.js";

/** Each loads only when it is first asked for, since `RealTime` needs none of the commands. */
const METHODS = {
  run: async () => (await import("./python/call.js")).run,
  report: async () => (await import("./python/kept-result.js")).report,
  save: async () => (await import("./python/kept-result.js")).save,
  schedule: async () => (await import("./python/arguments.js")).scheduleOf,
  timeline: async () => (await import("./python/timelines.js")).planTimeline,
};

interface Request {
  readonly method: keyof typeof METHODS;
  readonly input: unknown;
  /** The caller's, which may have changed since this process began. */
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
}

function tell(event: object): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/** Messages name an option by its flag, and Python has it as a keyword. */
function withKeywords(message: string): string {
  return message.replace(
    /(?<![\w-])--([a-z][a-z-]*)/g,
    (_, name: string) => `\`${name.replaceAll("-", "_")}\``,
  );
}

const stopping = new AbortController();

async function answer({ method, input, cwd, env }: Request): Promise<void> {
  process.chdir(cwd);
  if (env) {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, env);
  }
  try {
    tell({ outcome: await (await METHODS[method]())(input, { tell, signal: stopping.signal }) });
  } catch (error) {
    if (error instanceof InputError) tell({ error: withKeywords(error.message), code: error.code });
    else if (!stopping.signal.aborted) throw error;
  }
}

// The caller may go before it has heard all.
process.stdout.on("error", () => {});
createInterface({ input: process.stdin })
  .on("close", () => stopping.abort())
  .on("line", (line) => answer(JSON.parse(line)));
