// A result that Python holds between calls, as bytes that only the engine reads, and how it is saved.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { z } from "zod";
import { htmlReport } from "../../commands/html-report.js";
import { checkWritable, readBytes, writeAtomically } from "../../io/files.js";
import { codedError } from "../../io/input-error.js";
import { formatEpisodes } from "../../run/episodes-csv.js";
import { JOURNAL_FILE } from "../../run/journal.js";
import { EPISODES_FILE, type Files, OUTPUT_FILE, RESULT_FILE } from "../../run/out-folder.js";
import { formatResult, type Result } from "../../run/result.js";

export interface Kept {
  readonly result: Result;
  /** The files that stood for values in memory, and those that the command made. */
  readonly inputs: Files;
}

const KEPT_FILE = "kept";
const requestShape = z.object({ folder: z.string(), out: z.string().default("") });

function filesOf({ result, inputs }: Kept): Files {
  return {
    ...inputs,
    ...(result.rows && { [EPISODES_FILE]: formatEpisodes(result.rows) }),
    [RESULT_FILE]: formatResult(result),
  };
}

/** The folder is temporary, so nothing needs to be flushed. */
function handOver(folder: string, files: Files): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}

/** Leaves in the folder what python/tickgap/result.py reads. */
export function keep(folder: string, kept: Kept): void {
  handOver(join(folder, "files"), filesOf(kept));
  handOver(folder, { [KEPT_FILE]: serialize(kept) });
}

function keptIn(folder: string): Kept {
  return deserialize(readFileSync(join(folder, KEPT_FILE)));
}

function differs(path: string, content: Files[string]): boolean {
  return existsSync(path) && !readBytes(path).equals(Buffer.from(content));
}

/** Refuses, before a run of objects, a folder that its result could not be saved in. */
export function checkUnused(out: string, inputs: Files): void {
  checkWritable("write to", out);
  const taken = (existsSync(out) ? readdirSync(out) : []).find(
    (name) =>
      [RESULT_FILE, JOURNAL_FILE].includes(name) ||
      OUTPUT_FILE.test(name) ||
      (Object.hasOwn(inputs, name) && differs(join(out, name), inputs[name])),
  );
  if (taken)
    throw codedError(
      "would-overwrite",
      `${out} holds ${taken} of a run, and nothing can show that these objects are the same. Choose another folder, or delete that one.`,
    );
}

/** Overwrites nothing, and leaves no new file where it fails. The result goes last, since its presence means that the run is whole. */
export async function saveKept(out: string, kept: Kept): Promise<void> {
  const files = Object.entries({ ...(await htmlReport(kept.result)), ...filesOf(kept) }).map(
    ([name, content]) => [join(out, name), content] as const,
  );
  if (existsSync(join(out, JOURNAL_FILE)) || files.some(([path, content]) => differs(path, content)))
    throw codedError(
      "would-overwrite",
      `${out} holds another run. Choose another folder, or delete that one.`,
    );
  const written: string[] = [];
  try {
    for (const [path, content] of files.filter(([path]) => !existsSync(path))) {
      writeAtomically(path, content);
      written.push(path);
    }
  } catch (error) {
    for (const path of written) rmSync(path);
    throw error;
  }
}

export function save(input: unknown): Promise<void> {
  const { folder, out } = requestShape.parse(input);
  return saveKept(out, keptIn(folder));
}

export async function report(input: unknown): Promise<unknown> {
  return (await htmlReport(keptIn(requestShape.parse(input).folder).result))["report.html"];
}
