import { constantGaps } from "../../src/emulator/gaps.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { createSchedule } from "../../src/emulator/timeline.js";

/** The counts and ticks of seeds 860000..860099, added up. */
export async function totals(scene, policy, gap, lag) {
  const schedule = createSchedule({ gaps: constantGaps(gap), lag });
  const sums = {};
  for (let seed = 860000; seed < 860100; seed++) {
    const { ticks, counts } = await playEpisode(scene, policy, schedule, seed);
    for (const [name, value] of Object.entries({ ticks, ...counts })) sums[name] = (sums[name] ?? 0) + value;
  }
  return sums;
}

/** Holds the buttons until the tic, or the end. */
export function hold(episode, buttons, tic) {
  while (episode.tick < tic && !episode.done) episode.step(buttons);
  return episode;
}

/** Copies of all that the teacher sees in the first seeds. */
export function teacherObservations(scene, seeds) {
  const observations = [];
  for (let seed = 0; seed < seeds; seed++) {
    const episode = scene.start(seed);
    const teacher = scene.teacher.start(seed);
    while (!episode.done) {
      observations.push(structuredClone(episode.observe()));
      episode.step(teacher.decide(episode.observe()));
    }
  }
  return observations;
}

/** A player at the origin who faces east, among demons at these points. */
export function among(points, rest = {}) {
  const monsters = points.map(([x, y]) => ({ name: "Demon", x, y }));
  return { tic: 20, x: 0, y: 0, angleDegrees: 0, health: 100, ammo: 19, ready: true, monsters, ...rest };
}
