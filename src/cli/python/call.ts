// One call of a command from Python.

import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { type Command, loadCommand } from "../../commands/command.js";
import { htmlReport } from "../../commands/html-report.js";
import { readBytes } from "../../io/files.js";
import { messageOf } from "../../io/input-error.js";
import { printable } from "../../io/terminal-text.js";
import { renderText } from "../../report/terminal.js";
import type { RunContext } from "../../run/context.js";
import type { Files } from "../../run/out-folder.js";
import type { Result } from "../../run/result.js";
import { optionsOf } from "./arguments.js";
import { checkUnused, keep, saveKept } from "./kept-result.js";

const requestShape = z.object({
  command: z.string(),
  keywords: z.record(z.string(), z.unknown()),
  /** The caller's temporary folder, through which large things pass. */
  folder: z.string(),
  /** The socket at which the caller's objects are played, unless they have been copied for other processes. */
  caller: z.string().nullable(),
  hasObjects: z.boolean(),
});

/** These write one file, which is what `out` names. */
const WRITES_A_FILE = ["time", "export", "forecast"];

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

function filesAt(paths: readonly string[]): Files {
  return Object.fromEntries(paths.map((path) => [basename(path), readBytes(path)]));
}

export async function run(
  input: unknown,
  { tell, signal }: { tell(event: object): void; signal: AbortSignal },
): Promise<object> {
  const { command: name, keywords, folder, caller, hasObjects } = requestShape.parse(input);
  const command = (await loadCommand(name)) as Command<object, Result>;
  const { replay, ...given } = optionsOf(keywords, folder);
  const inputs = filesAt(
    readdirSync(folder).flatMap((file) => (file.endsWith(".csv") ? join(folder, file) : [])),
  );
  // What is in memory has no hash, so such a run cannot resume in a folder or replace a result. It is saved at its end.
  const isInMemory = hasObjects || Object.keys(inputs).length > 0;
  const out =
    isInMemory && !WRITES_A_FILE.includes(name) && given.out !== undefined ? String(given.out) : undefined;
  if (out !== undefined) {
    checkUnused(out, inputs);
    delete given.out;
  }
  const isOfContext = ([key]: [string, unknown]): boolean => command.context.some((each) => each === key);
  const context: RunContext = {
    ...Object.fromEntries(Object.entries(given).filter(isOfContext)),
    // Users' scripts need a thread that can be stopped, and connections to servers one that ends.
    ...(caller && { caller, threads: 1, isInline: !/\.[cm]?[jt]s\b|:\/\//i.test(JSON.stringify(given)) }),
    signal,
    isInMemory,
    laterOut: out,
    onFiles: (files) => Object.assign(inputs, files),
    report: htmlReport,
    films: replay === undefined ? undefined : Boolean(replay),
    onProgress: (progress) => tell({ progress }),
    onNotice: (notice) => tell({ notice: printable(notice) }),
  };
  const found = await command.run(
    Object.fromEntries(Object.entries(given).filter((entry) => !isOfContext(entry))),
    context,
  );
  const result = withoutFolder(found, folder);
  const kept = { result, inputs: { ...inputs, ...("log" in found && filesAt([String(found.log)])) } };
  keep(folder, kept);
  if (out !== undefined)
    await saveKept(out, kept).catch((error) =>
      context.onNotice?.(
        `warning: The result was not saved. ${messageOf(error)} Call its save() to try again.`,
      ),
    );
  const view = command.view({ ...result, ...asHeld(found, folder) }, { laterOut: out ?? context.out });
  return {
    text: printable(renderText(view).replaceAll("--details", "result.details")),
    details: printable(renderText(view, true)),
    verdict: view.findings.map((sentences) => sentences.join(" ")).join("\n"),
  };
}
