import { expect, test } from "vitest";
import { chatServer, completion } from "../../support/chat-server.js";
import { expectRefusal, scratchFile, tickgapJson } from "../../support/cli.js";

const PLAY = "play --scene examples/catch/scene.ts --seeds 1..1 --schedule fixed:200ms --threads 1";

/** A model that follows the ball, as `chaser.ts` does. */
const follower = ({ messages }) =>
  completion(JSON.stringify({ choice: /to the (left|right)/.exec(messages[1].content)?.[1] ?? "stay" }));

test("a chat model plays as the same rule does in code, with the user's prompt, effort and key", async () => {
  const { url, calls } = await chatServer(follower);
  const policy = `${url}/v1/chat/completions,model=m,effort=low,prompt=${scratchFile("p.txt", "Catch it.")}`;
  const [asked, coded] = await Promise.all([
    tickgapJson(`${PLAY} --policy ${policy}`, { env: { TICKGAP_API_KEY: "made-up" } }),
    tickgapJson(`${PLAY} --policy examples/catch/chaser.ts`),
  ]);
  expect(asked.metrics.caught).toEqual(coded.metrics.caught);
  expect(asked.metrics.caught.estimate).toBeGreaterThan(0);
  expect(calls[0]).toMatchObject({
    authorization: "Bearer made-up",
    body: { model: "m", reasoning_effort: "low", messages: [{ content: "Catch it." }, {}] },
  });
});

test("a reply without a choice stops the run, and is never an action", async () => {
  const { url } = await chatServer(() => completion("I would rather not."));
  await expectRefusal(`${PLAY} --policy ${url}/v1/chat/completions`, /holds no choice: I would rather not/);
});

test("a chat server's base URL, and a chat setting on another policy, are explained", async () => {
  const { url } = await chatServer(() => ({ status: 404, body: {} }));
  await expectRefusal(`${PLAY} --policy ${url}/v1`, /end the URL with \/v1\/chat\/completions/);
  await expectRefusal(`${PLAY} --policy teacher,effort=low`, /for a chat model/);
});
