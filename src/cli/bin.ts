#!/usr/bin/env node
import { messageOf, systemCauseOf } from "../io/input-error.js";
import { main } from "./main.js";

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may close the pipe early, which is no fault.
  if (error.code === "EPIPE") return;
  console.error(`error: Cannot write to stdout: ${systemCauseOf(error) ?? messageOf(error)}.`);
  process.once("exit", () => {
    process.exitCode = 2;
  });
});

await main(process.argv.slice(2));
