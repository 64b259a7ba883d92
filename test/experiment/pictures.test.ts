import jpeg from "jpeg-js";
import { describe, expect, it } from "vitest";
import { play } from "../../dist/index.js";
import { createRandom } from "../../src/engine/random.js";
import { MAX_PICTURE_BYTES, takePictures } from "../../src/experiment/pictures.js";
import { scratchFolder } from "../support/cli.js";
import { FOLLOW_FILES, FOLLOW_SCENE } from "../support/follow.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

const decoded = (file) => jpeg.decode(Buffer.from(file, "base64"));

it("keeps a long, noisy episode within the bound, with each picture of its own tick", async () => {
  const random = createRandom(1, "noise");
  const pixels = Uint8Array.from({ length: 300 * 200 }, () => 256 * random());
  let tick = 0;
  const shoot = async (actions) => {
    tick += actions.length;
    return { width: 300, height: 200, pixels: pixels.fill(tick / 4, 0, 300 * 16) };
  };
  const { files, ticksApart } = await takePictures({ shoot }, new Array(1001).fill(0));
  expect(files.join("").length).toBeLessThanOrEqual(MAX_PICTURE_BYTES);
  expect(files).toHaveLength(Math.ceil(1001 / ticksApart) + 1);
  for (const [index, file] of files.entries())
    expect(Math.abs(decoded(file).data[0] - Math.min(1001, index * ticksApart) / 4)).toBeLessThan(3);
});

describe.skipIf(!pythonHas("gymnasium"))("the replay of an environment that renders", () => {
  async function replayOf(policy, scene = FOLLOW_SCENE) {
    const folder = projectWith({ ...FOLLOW_FILES, "scene.py": scene });
    const options = {
      scene: `${folder}/scene.py`,
      policy: `${folder}/${policy}`,
      schedule: "fixed:150ms",
      seeds: "1..2",
    };
    const { reportData, rows } = await play(options, {
      python: PYTHON,
      out: scratchFolder(),
      report: () => ({}),
    });
    return { ...reportData.replay, rows };
  }

  it("sets a lone policy beside itself with no waiting, and marks its stale and starved ticks", async () => {
    const { tracks, rows, seed } = await replayOf("chunks.py,execute=4");
    const [prompt, late] = tracks;
    expect([prompt.starved, prompt.stale.slice(0, 4)]).toEqual([[], [1, 2, 3, 5]]);
    expect([late.starved.slice(0, 4), late.stale.slice(0, 5)]).toEqual([
      [0, 1, 6, 7],
      [2, 3, 4, 5, 8],
    ]);
    expect(late.counts).toEqual([[30, { return: rows[seed - 1].counts.return }]]);
    expect(late.pictures.files.map((file) => Math.round(decoded(file).data[0] / 8))).toEqual([
      ...Array(31).keys(),
    ]);
  });

  it.each([
    ["raise RuntimeError('no display')", /RuntimeError: no display/],
    ["import os; os._exit(3)", /exit code 3/],
    ["self.state += 1", /another episode/],
  ])("is left out, with the cause, where rendering does this: %s", async (line, cause) => {
    const scene = `${FOLLOW_SCENE.replaceAll("self.render()[::8, ::8]", "Follow.render(self)[::8, ::8]")}
class Faulty(Follow):
    def render(self):
        ${line}
        return super().render()
make_env = Faulty`;
    const { fault, rows } = await replayOf("single.py", scene);
    expect(fault).toMatch(cause);
    expect(rows).toHaveLength(2);
  });
});
