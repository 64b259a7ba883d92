// One call from `import tickgap`. python/tickgap/call.py writes a request on stdin, and reads events on stdout.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { deserialize, serialize } from "node:v8";
import { z } from "zod";
import { type Command, loadCommand } from "../commands/command.js";
import { htmlReport } from "../commands/html-report.js";
import { readBytes, writeAtomically } from "../io/files.js";
import { InputError } from "../io/input-error.js";
import { printable } from "../io/terminal-text.js";
import { renderText } from "../report/terminal.js";
import type { RunContext } from "../run/context.js";
import { formatEpisodes } from "../run/episodes-csv.js";
import { EPISODES_FILE, type Files, RESULT_FILE } from "../run/out-folder.js";
import { formatResult, type Result } from "../run/result.js";

const requestShape = z.object({
  /** A command, or `report` for the page of a result that an earlier call left. */
  command: z.string(),
  options: z.looseObject({ replay: z.boolean().optional() }).default({}),
  /** The caller's temporary folder, through which large things pass. */
  folder: z.string(),
  caller: z.string().nullish(),
});

function tell(event: object): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

function withTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => withTexts(item, change));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [change(key), withTexts(item, change)]),
  );
}

/** What was in memory has a file in the folder, which a result names without that path. */
function withoutFolder(found: Result, folder: string): Result {
  if (!JSON.stringify(found.plan).includes(folder) && !("log" in found)) return found;
  return withTexts(found, (text) => text.replaceAll(`${folder}/`, "")) as Result;
}

/** The caller never sees those files, so a line that suggests the next call names the values that they came from. */
function asHeld(found: Result, folder: string): Partial<Result> & { log?: string } {
  const asObject = (text: string): string => {
    const [before, file] = text.split(`latency:${folder}/`);
    return file === undefined ? text.replaceAll(`${folder}/`, "") : `${before}object:latencies`;
  };
  return {
    plan: { ...found.plan, options: withTexts(found.plan.options, asObject) as Result["plan"]["options"] },
    ...("log" in found && String(found.log).startsWith(folder) && { log: "object:result.latencies" }),
  };
}

async function answer(
  { command: name, options: { replay, ...given }, folder, caller }: z.output<typeof requestShape>,
  signal: AbortSignal,
): Promise<object> {
  const whole = join(folder, "whole");
  const write = (files: Files): void => {
    for (const [file, content] of Object.entries(files))
      writeAtomically(join(folder, "files", file), content);
  };
  if (name === "report") {
    write(await htmlReport(deserialize(readBytes(whole))));
    return {};
  }
  const command = (await loadCommand(name)) as Command<object, Result>;
  const those = (areOfContext: boolean): object =>
    Object.fromEntries(
      Object.entries(given).filter(([key]) => command.context.some((each) => each === key) === areOfContext),
    );
  const context: RunContext = {
    ...those(true),
    ...(caller && { caller, threads: 1 }),
    signal,
    report: htmlReport,
    films: replay,
    onProgress: (progress) => tell({ progress }),
    onNotice: (notice) => tell({ notice: printable(notice) }),
  };
  const found = await command.run(those(false), context);
  const result = withoutFolder(found, folder);
  write({
    [RESULT_FILE]: formatResult(result),
    ...(result.rows && { [EPISODES_FILE]: formatEpisodes(result.rows) }),
  });
  writeAtomically(whole, serialize(result));
  const view = command.view({ ...result, ...asHeld(found, folder) });
  return {
    text: printable(renderText(view).replaceAll("--details", "result.details")),
    details: printable(renderText(view, true)),
    verdict: view.findings.map((sentences) => sentences.join(" ")).join("\n"),
  };
}

const stopping = new AbortController();
// The caller may go before it has heard all.
process.stdout.on("error", () => {});
createInterface({ input: process.stdin })
  .on("close", () => stopping.abort())
  .once("line", (line) =>
    answer(requestShape.parse(JSON.parse(line)), stopping.signal).then(tell, (error) => {
      if (error instanceof InputError) tell({ error: error.message });
      else if (!stopping.signal.aborted) throw error;
    }),
  );
