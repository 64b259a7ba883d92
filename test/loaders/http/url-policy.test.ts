import { expect, onTestFinished, test } from "vitest";
import { play } from "../../../dist/commands/play/play.js";
import { serve } from "../../../dist/commands/serve/command.js";
import { urlPolicy } from "../../../dist/loaders/http/url-policy.js";
import { choosing, mockServer } from "../../support/server.js";

const scene = {
  sentences: { plain: (names) => `offered ${names}` },
  candidates: (names) => names.map((name) => ({ name, description: `take ${name}`, action: `took ${name}` })),
};
const playerAt = (url, options = {}) => urlPolicy(url, scene, { timeoutMs: 60_000, ...options }).start(0);

test("each decision offers its own candidates in their order, and gives their probabilities in it", async () => {
  const { url, requests } = await mockServer(() => choosing("2", { 2: 0.7, b: 0.2, 10: 0.1 }));
  const player = playerAt(url, { model: "mine" });
  expect(await player.decide(["b", "10", "2"], 0)).toBe("took 2");
  expect(player.probabilities()).toEqual([0.2, 0.1, 0.7]);
  expect(requests[0]).toMatchObject({
    path: "/v1/systemone",
    body: { model: "mine", state: "offered b,10,2" },
  });
  expect(requests[0].text).toContain('"criteria":{"b":"take b","10":"take 10","2":"take 2"}');
});

test.each([
  [choosing("jump"), /chose "jump", which was not an option/],
  [choosing("a", { a: 0.2, b: 0.2 }), /add up to 0.40/],
  [choosing("a", { a: 2, b: -1 }), /probabilities\.a/],
  [{ answers: {} }, /answers\.action/],
])("nonsense is an error and never an action (%#)", async (reply, cause) => {
  const { url } = await mockServer(() => reply);
  await expect(playerAt(url).decide(["a", "b"], 0)).rejects.toThrow(cause);
});

test("a scene without a sentence is refused", () => {
  expect(() => urlPolicy("http://localhost:1", {}, { timeoutMs: 1 })).toThrow(/the scene has none/);
});

test("a served model plays as it does in process, in the sentences that it learned from", async () => {
  const { url, close } = await serve({ policy: "ranked", port: 0 });
  onTestFinished(close);
  const totalsOf = async (policy) =>
    (await play({ policy, schedule: "fixed:60ms", seeds: "1" }, { threads: 1 })).totals;
  expect(await totalsOf(url)).toEqual(await totalsOf("ranked"));
});

test("a probability that was rounded to over 1 is 1, so that it is a valid confidence", async () => {
  const { url } = await mockServer(() => choosing("a", { a: 1.0004 }));
  const player = playerAt(url);
  await player.decide(["a", "b"], 0);
  expect(player.probabilities()).toEqual([1, 0]);
});

test("a served decider of another scene is refused, as its file would be", async () => {
  const { url, close } = await serve({ port: 0 });
  onTestFinished(close);
  await expect(play({ scene: "deadly-corridor", policy: url, seeds: "1" })).rejects.toThrow(
    /trained for defend-the-center, and cannot play deadly-corridor/,
  );
});
