import { join } from "node:path";
import { expect, test } from "vitest";
import { chatServer, completion } from "../support/chat-server.js";
import { expectRefusal, scratchFile, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";

const ASK = "deferral --scene deadly-corridor --seeds 1..6 --per-game 4 --threads 1";

test("a table gives the figures that can be worked out by hand", async () => {
  const file = scratchFile(
    "a.csv",
    "confidence,correct,thinker_correct\n0.9,1,0\n0.7,0,1\n0.5,1,1\n0.1,0,1\n",
  );
  const [result, { stdout }] = await Promise.all([
    tickgapJson(["deferral", file]),
    tickgap(["deferral", file]),
  ]);
  expect(result).toMatchObject({
    accuracy: 0.5,
    auroc: 0.75,
    ece: expect.closeTo(0.35, 12),
    brier: expect.closeTo(0.19, 12),
  });
  expect(result.curve).toHaveLength(21);
  expect(result.curve[15]).toMatchObject({ rate: 0.75, byConfidence: 1, random: 0.6875 });
  expect(stdout).toMatch(/0\.750/);
});

test("asking stops when the server fails, resumes, and writes answers that read back the same", async () => {
  const out = scratchFolder();
  const { url, calls } = await chatServer(({ response_format: format }, call) =>
    call === 20
      ? { status: 404, body: {} }
      : completion(JSON.stringify({ choice: format.json_schema.schema.properties.choice.enum[0] })),
  );
  const command = `${ASK} --thinker ${url} --out ${out}`;
  await expectRefusal(command, /The thinker, on seed \d.*404/);
  const before = calls.length;
  const asked = await tickgapJson(command);
  expect(calls.length - before).toBeLessThanOrEqual(48 - 16);

  // A thinker that takes the first option is good in the fixed order alone.
  const [fixed, shuffled] = asked.actors;
  expect([fixed.order, shuffled.order, fixed.questions, fixed.games]).toEqual(["fixed", "shuffled", 24, 6]);
  expect(fixed.thinkerAccuracy).toBeGreaterThan(shuffled.thinkerAccuracy + 0.2);
  expect((await tickgapJson(["deferral", join(out, "answers.jsonl")])).actors).toEqual(asked.actors);
});

test("with --reasoning, a reply that is cut off counts as no answer, and is not asked for again without reasoning", async () => {
  const { url, calls } = await chatServer((body) =>
    body.reasoning_effort === "none"
      ? completion(
          JSON.stringify({ choice: body.response_format.json_schema.schema.properties.choice.enum[0] }),
        )
      : completion(null, {}, "length"),
  );
  const { thinkerAccuracy, warnings } = await tickgapJson(`${ASK} --thinker ${url} --reasoning`);
  expect([thinkerAccuracy, calls.length]).toEqual([0, 48]);
  expect(warnings).toContainEqual(expect.stringMatching(/no answer to 48 of 48 .* cut off/));
});

test.concurrent.each([
  [`${ASK} --policy teacher`, /teacher gives no probabilities/],
  ["deferral a.csv --seeds 1..5", /--seeds is for asking new questions/],
  ["deferral missing.csv", /Cannot read missing.csv/],
])("%s is refused", (command, message) => expectRefusal(command, message));
