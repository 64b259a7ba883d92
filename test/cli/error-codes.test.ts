import { expect, test } from "vitest";
import { play } from "../../dist/index.js";
import { chatServer } from "../support/chat-server.js";
import { expectRefusal, scratchFile, scratchFolder, tickgapJson } from "../support/cli.js";

const PLAY = "play --scene deadly-corridor --seeds 1..2";

test.each([
  ["invalid-option", () => `${PLAY} --lag many`, "--lag"],
  ["unreadable-file", () => "analyze absent.csv", "absent.csv"],
  ["invalid-table", () => `analyze ${scratchFile("t.csv", "arm,schedule,seed\na,none,1\n")}`, "t.csv"],
  ["invalid-log", () => `schedule ${scratchFile("l.csv", "latency\n1\n2\n")}`, "l.csv"],
  ["invalid-model", () => `${PLAY} --policy ${scratchFile("m.safetensors", "words")}`, "m.safetensors"],
  ["over-limit", () => "split --policy idle --seeds 1..100000000", "4,000,000"],
  ["would-overwrite", () => `time --policy teacher --out ${scratchFile("mine.csv", "x")}`, "mine.csv"],
  ["training-seeds", () => "play --policy original --seeds 700000..700001", "700000"],
  [
    "user-code-failed",
    () => `${PLAY} --policy ${scratchFile("p.mjs", "export default () => { throw 'boom'; };")}`,
    "boom",
  ],
])("%s reaches the command line, with what is at fault", (code, command, fact) =>
  expectRefusal(command(), [code, fact]),
);

test("a server's failure keeps its code on the way from a worker", async () => {
  const { url } = await chatServer(() => ({ status: 403, body: {} }));
  await expectRefusal(`${PLAY} --policy ${url}`, ["server-failed", url, "403"]);
});

test("a folder with another run's result is inputs-changed, in the library too", async () => {
  const out = scratchFolder();
  await tickgapJson(`${PLAY} --out ${out}`);
  await expect(play({ scene: "deadly-corridor", seeds: "1..3" }, { out })).rejects.toMatchObject({
    name: "InputError",
    code: "inputs-changed",
  });
});
