#!/usr/bin/env node
import { messageOf, systemCauseOf } from "../io/input-error.js";
import { main } from "./main.js";

const SIGNALS = ["SIGINT", "SIGTERM"];
const ECHO_MS = 500;

/** A signal that Ctrl-C or a request to terminate aborts. A second one ends the process at once. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    controller.abort();
    // npm passes a terminal's Ctrl-C on, so one key press can arrive twice.
    setTimeout(() => SIGNALS.map((name) => process.off(name, interrupt)), ECHO_MS).unref();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return controller.signal;
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may close the pipe early, which is no fault.
  if (error.code === "EPIPE") return;
  console.error(`error: Cannot write to stdout: ${systemCauseOf(error) ?? messageOf(error)}.`);
  process.once("exit", () => {
    process.exitCode = 2;
  });
});

process.exitCode = await main(process.argv.slice(2), {
  print: (text) => process.stdout.write(text),
  warn: (text) => process.stderr.write(text),
  signal: interruption(),
});
