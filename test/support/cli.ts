import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os, { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "dist/cli/bin.js");

// Test files already run side by side, so a command in this process takes one thread unless it is given --threads.
os.availableParallelism = () => 1;
syncBuiltinESMExports();

let running = 0;

async function inThisProcess(args: string[], cwd: string) {
  const { main } = await import("../../dist/cli/main.js");
  const said = { stdout: "", stderr: "" };
  const terminal = {
    print: (text) => (said.stdout += text),
    warn: (text) => (said.stderr += text),
    signal: new AbortController().signal,
  };
  try {
    process.chdir(cwd);
    return { code: await main(args, terminal), ...said };
  } finally {
    if (--running === 0) process.chdir(ROOT);
  }
}

/**
 * Runs the built command. A string is split at its spaces. It gets a process of its own only with `isChild` or an option
 * other than `cwd`, or while another runs in this one, whose working folder it would share.
 */
export function tickgap(command: string | string[], { isChild = false, ...options } = {}) {
  const args = typeof command === "string" ? command.split(" ") : command;
  if (!isChild && running === 0 && Object.keys(options).every((key) => key === "cwd")) {
    running++;
    return inThisProcess(args, options.cwd ?? ROOT);
  }
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(
      process.execPath,
      [BIN, ...args],
      { maxBuffer: 1 << 28, cwd: ROOT, ...options },
      (error, stdout, stderr) => resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

/** The parsed `--json` output of a command that must succeed. */
export async function tickgapJson(command: string | string[], options = {}) {
  const args = typeof command === "string" ? command.split(" ") : command;
  const { code, stdout, stderr } = await tickgap([...args, "--json"], options);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

/**
 * Asserts the contract for bad input: exit code 2, the message, no output and no stack trace. The message is a pattern,
 * or an error's code and then the facts that it must name.
 */
export async function expectRefusal(command: string | string[], message: RegExp | string[], options = {}) {
  const { code, stdout, stderr } = await tickgap(command, options);
  if (message instanceof RegExp) expect(stderr).toMatch(message);
  else for (const part of [` [${message[0]}]\n`, ...message.slice(1)]) expect(stderr).toContain(part);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
}

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tickgap-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The path of a file with this content, removed when the test ends. */
export function scratchFile(name: string, content: string | Uint8Array) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** The text of every file in a folder, by name. */
export function contentsOf(folder: string) {
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]),
  );
}
