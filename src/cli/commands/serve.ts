import { once } from "node:events";
import type { Command } from "commander";
import { type ServeOptions, serve } from "../../study/serve.js";
import { addExamples, addFlags } from "../flags.js";
import { interruption } from "../run.js";

export function define(command: Command): void {
  command
    .option("--policy <decider>", "a bundled decider or a model file (default: original)")
    .option("--scene <name>", "whose bundled decider is meant (default: defend-the-center)")
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <number>", "0 takes any free port (default: 8080)");
  addFlags(command, "json");
  addExamples(
    command,
    ["tickgap serve --policy original --port 0"],
    "It prints its URL, and runs until it is interrupted. It asks for no API key.",
  );
  command.action(async ({ json, ...options }: ServeOptions & { json?: boolean }) => {
    const interrupted = once(interruption(), "abort");
    const { url, model, close } = await serve(options);
    console.log(json ? JSON.stringify({ url, model }) : `Serving ${model} at ${url}`);
    await interrupted;
    await close();
  });
}
