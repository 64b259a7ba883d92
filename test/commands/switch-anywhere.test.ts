import { readFileSync } from "node:fs";
import { join } from "node:path";
import jpeg from "jpeg-js";
import { describe, expect, it } from "vitest";
import { chatServer, completion } from "../support/chat-server.js";
import { expectRefusal, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { choosing, mockServer } from "../support/server.js";
import { projectWith } from "../support/user-files.js";

// A corridor with a gate at 3. The actor only walks, and so stands before the gate for ever.
const FILES = {
  "corridor.py": `
import gymnasium, numpy as np
TICK, IDLE, LAG = "100ms", {"command": "wait", "hand": "left"}, 0
SWITCH = {"instructions": "Get through.", "basics": "Gates lift.", "game": "18s", "explore": "wait"}
class make_env(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"]}
    action_space = gymnasium.spaces.Dict({key: gymnasium.spaces.Text(9) for key in IDLE})
    def reset(self, seed):
        self.at, self.is_open, self.ticks = 0, False, 0
        return self.at, {}
    def step(self, action):
        self.is_open |= action["command"] == "lift" and self.at == 3
        moves = action["command"] == "walk" and (self.at != 3 or self.is_open)
        self.at, self.ticks = self.at + moves, self.ticks + 1
        return self.at, float(moves), self.at == 9, self.ticks == 60, {"wrong_hand": (action["hand"] == "right") != (self.at - moves >= 2)}
    def render(self):
        return np.full((16, 16, 3), 20 * self.at, np.uint8)
sentence = lambda at: f"at {'zero one two gate four five six seven eight nine'.split()[at]}"
commands = lambda at: {"walk": "walk on", **({"lift": "lift the gate"} if at == 3 else {}), "wait": "wait"}
questions = lambda at: {"hand": {"left": "left hand", "right": "right hand"}}
situation = lambda at: {"triggers": ["a gate is ahead"] if at == 3 else [], "kills": at // 2}
`,
  "walker.py": 'policy = lambda at: {"command": "walk", "hand": "right" if at >= 2 else "left"}',
  "lifter.py": 'policy = lambda at: {"command": "lift" if at == 3 else "walk", "hand": "left"}',
};
const RUN = `switch --scene corridor.py --python ${PYTHON} --schedule none --seeds 1..2 --scan 0`;
const WALKER = `${RUN} --policy walker.py --think-time 300ms`;
const lifting = () => completion('{"choice": "lift", "thought": "A gate.", "hold_seconds": 1}');
const userParts = ({ body }) => body.messages[1].content;

describe.skipIf(!pythonHas("gymnasium"))("the switch on a Python scene", () => {
  it("asks a slow policy when progress stalls, and leaves the further question to the actor", async () => {
    const cwd = projectWith(FILES);
    const { arms } = await tickgapJson(`${WALKER} --thinker lifter.py --triggers stuck --out out`, { cwd });
    expect([arms.actor.score.estimate, arms.gated.score.estimate, arms.gated.reasons]).toEqual([
      3,
      9,
      { stuck: 2 },
    ]);
    const hands = await tickgapJson(`${WALKER} --thinker lifter.py --metric wrong_hand`, { cwd });
    expect(hands.arms.gated.score.estimate).toBe(0);
    expect(hands.arms.gated.reasons).toHaveProperty(["a gate is ahead"]);
    const again = await tickgapJson(`${WALKER} --thinker out/replies.jsonl --triggers stuck`, { cwd });
    expect(again.arms).toEqual(arms);
  });

  it("only narrates, and also after a kill", async () => {
    const { arms } = await tickgapJson(`${WALKER} --thinker lifter.py --mode narrate --triggers none`, {
      cwd: projectWith(FILES),
    });
    expect([arms.gated.score.estimate, arms.gated.reasons]).toEqual([3, { kill: 2 }]);
  });

  it("shows a chat thinker the present picture and the basics, and withholds what is repeated", async () => {
    const [cwd, { url, calls }] = [projectWith(FILES), await chatServer(lifting)];
    await tickgapJson(`${WALKER} --thinker ${url} --triggers stuck --basics --no-repeats`, { cwd });
    const [{ image_url: image }, { text }] = userParts(calls[0]);
    expect(
      jpeg.decode(Buffer.from(image.url.replace("data:image/jpeg;base64,", ""), "base64")).data[0],
    ).toBeCloseTo(60, -0.5);
    expect([text, calls[0].body.messages[0].content].join()).toMatch(
      /State: at gate.*Get through. Gates lift./s,
    );
    expect(calls[0].body.response_format.json_schema.schema.properties.choice.enum).toEqual(["lift", "wait"]);
    await tickgapJson(`${WALKER} --thinker ${url} --no-frames`, { cwd });
    expect(userParts(calls.at(-1))).toMatch(/walk on/);
  });

  it("asks a model that reads only text in words, and says so", async () => {
    const refusal = { status: 500, body: { error: { message: "image input is not supported" } } };
    const { url } = await chatServer((body) => (Array.isArray(userParts({ body })) ? refusal : lifting()));
    const { arms, warnings } = await tickgapJson(`${WALKER} --thinker ${url} --triggers stuck`, {
      cwd: projectWith(FILES),
    });
    expect(arms.gated.score.estimate).toBe(9);
    expect(warnings.join()).toMatch(/takes no pictures/);
  });

  it("plays a System One actor with pictures until it refuses them, and asks it as the learned trigger", async () => {
    const { url, requests } = await mockServer(({ state, images, questions }, response, number) => {
      if (questions.stuck) return { answers: { stuck: { noul: state.includes("gate") ? 0.6 : 0.59 } } };
      if (images && number > 3) response.statusCode = 501;
      return choosing(Object.keys(questions.action.criteria)[0]);
    });
    const { arms } = await tickgapJson(
      `${RUN} --policy ${url} --teacher lifter.py --think-time 0 --triggers learned`,
      { cwd: projectWith(FILES) },
    );
    expect([arms.gated.score.estimate, arms.gated.reasons]).toEqual([9, { learned: 2 }]);
    expect(requests.filter(({ body }) => body.images)).toHaveLength(4);
    expect(requests.findLast(({ body }) => body.questions.stuck).body.state).toMatch(
      /\nLatest decisions: walk/,
    );
    await expectRefusal("switch --triggers learned", /asks a System One server/);
  });

  it("trains a decider on both of its questions", async () => {
    const cwd = projectWith(FILES);
    const scene = `--scene corridor.py --python ${PYTHON}`;
    await tickgapJson(
      `train ${scene} --teacher walker.py --seeds 1..3 --steps 300 --out walker.safetensors`,
      { cwd },
    );
    const { totals } = await tickgapJson(
      `play ${scene} --policy walker.safetensors --schedule none --seeds 9`,
      { cwd },
    );
    expect(totals).toMatchObject({ return: 3, wrong_hand: 0 });
  });

  it("needs named actions", () =>
    expectRefusal(
      `switch --scene gym:Pendulum-v1 --tick 50ms --idle [0] --lag 0 --policy idle --teacher idle --python ${PYTHON} --seeds 1`,
      /names no actions/,
    ));
});

it.skipIf(!pythonHas("vizdoom"))(
  "on MAP01 the oracle reaches the exit, and the page maps its thoughts",
  async () => {
    const out = scratchFolder();
    const scene = `--scene examples/freedoom/map01.py --python ${PYTHON} --schedule fixed:500ms --seeds 7 --scan 0`;
    const { arms, warnings } = await tickgapJson(
      `switch ${scene} --teacher examples/freedoom/oracle.py --policy teacher --metric exited --out ${out}`,
    );
    expect(arms.actor.score.estimate).toBe(1);
    expect(warnings.join()).not.toMatch(/repeat/);
    expect(readFileSync(join(out, "report.html"), "utf8")).toMatch(/The routes of seed 7.*I should /s);
  },
);

it("gates a scene that says nothing of commands", async () => {
  const { code, stdout } = await tickgap(
    "switch --scene examples/catch/scene.ts --policy idle --teacher examples/catch/chaser.ts --think-time 0 --seeds 1..30 --scan 0",
  );
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Asking the thinker helps/)]);
});
