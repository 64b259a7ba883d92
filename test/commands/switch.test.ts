import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeOutcome } from "../../src/commands/switch/view.js";
import { sum } from "../../src/stats/moments.js";
import { chatServer, completion } from "../support/chat-server.js";
import { expectRefusal, scratchFile, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";

const CORRIDOR = "switch --scene deadly-corridor --seeds 1..6";
const readLines = (path: string) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("the split adds up, the actor's arm is the actor's own play, and threads change nothing", async () => {
  const out = scratchFolder();
  const command = "switch --scene deadly-corridor --seeds 1..30 --think-time 200ms --scan 200ms 1s";
  const [result, again, alone] = await Promise.all([
    tickgapJson(`${command} --threads 2 --out ${out}`),
    tickgapJson(`${command} --threads 1`),
    tickgapJson("play --scene deadly-corridor-commands --seeds 1..30 --threads 1"),
  ]);
  const { arms, instantGain, timeCost, netGain, breakEven } = result;
  expect(again).toEqual(result);
  const [, ...episodes] = readFileSync(join(out, "episodes.csv"), "utf8").split("\n");
  const ticks = episodes
    .filter((line) => line.startsWith("actor,"))
    .map((line) => Number(line.split(",")[4]));
  expect(sum(ticks)).toBe(alone.totals.ticks);
  expect(instantGain.estimate - timeCost.estimate).toBeCloseTo(netGain.estimate, 9);
  expect(arms.random.thoughtsPerMinute / arms.gated.thoughtsPerMinute).toBeCloseTo(1, 0.7);
  expect(breakEven.scan).toMatchObject([
    { thinkingMs: 0, gain: instantGain },
    { thinkingMs: 200, gain: netGain },
    { thinkingMs: 1000 },
  ]);

  const log = readLines(join(out, "decisions.jsonl"));
  const thoughts = log.filter(({ kind }) => kind === "thought");
  expect(thoughts).toHaveLength(arms.gated.thoughts);
  expect(new Set(thoughts.map(({ tick, arrivesAt }) => arrivesAt - tick))).toEqual(new Set([7]));
  expect(new Set(log.map(({ version, kind }) => `${version} ${kind}`))).toEqual(
    new Set(["1 request", "1 thought", "1 plan-end"]),
  );
});

test("thinking time can come from a latency log", async () => {
  const out = scratchFolder();
  const log = scratchFile("times.csv", "latency_ms\n100\n400\n");
  const { stdout } = await tickgap(`${CORRIDOR} --think-time latency:${log} --log-games 2 --out ${out}`);
  expect(stdout).toMatch(/An\sinstant\sthinker\sgains.*Gated thinker.*Random gate/s);
  const thoughts = readLines(join(out, "decisions.jsonl")).filter(({ kind }) => kind === "thought");
  expect(new Set(thoughts.map(({ tick, arrivesAt }) => arrivesAt - tick))).toEqual(new Set([4, 14]));
  expect(new Set(thoughts.map(({ seed }) => seed))).toEqual(new Set([1, 2]));
});

test("a run on a chat server replays without it, and keeps no key", async () => {
  const out = scratchFolder();
  const server = await chatServer(({ response_format: format }, call) => {
    const keys = format.json_schema.schema.properties.choice.enum;
    return call % 7 === 6
      ? { status: 500, body: "made-up-key" }
      : completion(JSON.stringify({ choice: keys[call % keys.length], hold_seconds: 1 }));
  });
  const env = { ...process.env, TICKGAP_THINKER_API_KEY: "made-up-key" };
  const command = `${CORRIDOR} --scan 300ms`;
  const live = await tickgapJson(`${command} --thinker ${server.url},model=m --out ${out}`, { env });
  server.close();
  expect(server.calls[0]).toMatchObject({ authorization: "Bearer made-up-key", body: { model: "m" } });
  expect(live.arms.gated.overriddenShare).toBeGreaterThan(0);
  expect(live.arms.gated.failures.server).toBeGreaterThan(0);
  for (const name of readdirSync(out))
    expect(readFileSync(join(out, name), "utf8")).not.toContain("made-up-key");

  const replies = join(out, "replies.jsonl");
  const [replayed] = await Promise.all([
    tickgapJson(`${command} --thinker ${replies}`),
    expectRefusal(`${command} --commit --thinker ${replies}`, /has no reply to the question at tick/),
  ]);
  expect({ ...replayed, plan: null, thinker: null }).toEqual({ ...live, plan: null, thinker: null });
});

test("a thinker that only picks what is not on offer is counted, and the actor plays on", async () => {
  const { url } = await chatServer(() => completion('{"choice": "fly"}'));
  const result = await tickgapJson(`${CORRIDOR} --think-time 1s --cool-down 2s --thinker ${url}`);
  const { arms, netGain, warnings } = result;
  expect(describeOutcome(result)[0]).toMatch(/never gave a usable answer/);
  expect(arms.gated).toMatchObject({
    score: arms.actor.score,
    failures: { "not-offered": arms.gated.thoughts },
  });
  expect(netGain).toEqual({ estimate: 0, low: -netGain.high, high: expect.any(Number) });
  expect(warnings).toContainEqual(expect.stringMatching(/thoughts failed.*not on offer: fly/));
});

test.concurrent.each([
  ["--think-time measured", /the oracle has no time to measure/],
  ["--triggers bored", /--triggers: expected one of/],
  ["--thinker http://user:secret@127.0.0.1:1", /^(?!.*secret).*may hold no user name/s],
  ["--policy original teacher", /one actor/],
])("%s is refused", (flags, message) => expectRefusal(`${CORRIDOR} ${flags}`, message));
