// The paper's Tables S1 and S7, and the disagreement of section 6.3: how often a decider does what the labeller would.
import { readModel } from "../dist/decider/model-file.js";
import { deciderPolicy } from "../dist/decider/policy.js";
import { defendTheCenter } from "../dist/doom/defend-the-center/scene.js";
import { timerScene } from "../dist/doom/defend-the-center/timer-scene.js";
import { playEpisode, resolveSchedule, train } from "../dist/index.js";

const READINGS = [
  { name: "defend-the-center", scene: defendTheCenter, models: ["original", "dagger"], options: {} },
  {
    name: "defend-the-center-timer",
    scene: timerScene,
    models: ["third-original", "third-dagger"],
    options: { teacher: "holds-fire", thin: "enemies 0", labeller: "teacher", schedule: "iid:11.5%" },
  },
];

/** Each decision as `{ taught, chosen, counts }`. `driver` is in control, and `counts` marks the paper's subset. */
async function decisions(scene, decider, driver, schedule, firstSeed, games) {
  const nameOf = (action) => scene.actions.find((each) => each.action === action).name;
  const rows = [];
  for (let seed = firstSeed; seed < firstSeed + games; seed++) {
    const [teacher, learner] = [scene.teacher.start(seed), decider.start(seed)];
    const observer = (observation, _, tick) =>
      rows.push({
        taught: nameOf(teacher.decide(observation, tick)),
        chosen: nameOf(learner.decide(observation, tick)),
        counts: observation.ammo > 0 && scene.sentences.plain(observation).startsWith("enemy "),
      });
    await playEpisode(scene, driver, resolveSchedule(schedule, scene), seed, { observer });
  }
  return rows;
}

const share = (rows, holds) => ((100 * rows.filter(holds).length) / rows.length).toFixed(1);
const agrees = ({ taught, chosen }) => taught === chosen;

async function column({ name, scene, models, options }) {
  const [original, dagger] = models.map((model) =>
    deciderPolicy(readModel(`models/${name}/${model}.safetensors`), scene),
  );
  const once = deciderPolicy((await train({ scene: name, daggerRounds: 1, ...options })).model, scene);
  const subset = async (...play) => (await decisions(scene, ...play)).filter(({ counts }) => counts);
  const shown = await subset(original, scene.teacher, "paused", 710000, 30);
  const rounds = [
    await subset(original, original, "iid:11.5%", 720000, 60),
    await subset(once, once, "iid:11.1%", 720100, 60),
  ];
  const mistakes = (rows, taught, chosen) =>
    share(
      rows.filter((row) => row.taught === taught),
      (row) => row.chosen === chosen,
    );
  const disagreement = async (decider) =>
    share(await decisions(scene, decider, decider, "iid:8.8%", 887000, 100), (row) => !agrees(row));
  return [
    ...[shown, ...rounds].map((rows) => share(rows, agrees)),
    ...rounds.flatMap((rows) => [
      mistakes(rows, "turn-right", "turn-left"),
      mistakes(rows, "turn-left", "turn-right"),
      share(
        rows.filter(({ taught }) => taught.includes("strafe")),
        agrees,
      ),
    ]),
    await disagreement(original),
    await disagreement(dagger),
  ];
}

/** The strafing rows are Table S7's four, pooled by their counts. */
const PUBLISHED = [
  ["S1: O agrees, on the teacher's states", "98.4"],
  ["S1: O agrees, on its own states", "88.8"],
  ["S1: N1 agrees, on its own states", "90.0"],
  ["S7: O turns left for right", "20.7"],
  ["S7: O turns right for left", "4.0"],
  ["S7: O strafes and fires as taught", "99.0"],
  ["S7: N1 turns left for right", "18.2"],
  ["S7: N1 turns right for left", "2.4"],
  ["S7: N1 strafes and fires as taught", "98.7"],
  ["Imposed schedule: O disagrees", "22.7"],
  ["Imposed schedule: N disagrees", "14.9"],
];

/** The table, with its header first. */
export async function agreementTable() {
  const [first, third] = [await column(READINGS[0]), await column(READINGS[1])];
  return [
    ["Share of decisions, %", "Paper", "First reading", "Third reading"],
    ...PUBLISHED.map((row, index) => [...row, first[index], third[index]]),
  ];
}
