import { readCounts, readEpisode, readScene, refusePromise } from "../../emulator/scene-shape.js";
import type { Policy } from "../../engine/policy.js";
import type { Episode, Picture, Scene } from "../../engine/scene.js";
import { InputError } from "../../io/input-error.js";
import { checkedPolicy } from "./checked-policy.js";
import { type Exports, loadModule } from "./module.js";
import { watchedPolicy } from "./policy.js";
import { SCENE, watch } from "./watch.js";

function watchedEpisode(episode: Episode): Episode {
  return {
    get tick() {
      return episode.tick;
    },
    get done() {
      return watch.call(SCENE, () => episode.done);
    },
    observe: () => watch.call(SCENE, () => episode.observe()),
    step: (action) =>
      refusePromise(
        watch.call(SCENE, () => episode.step(action)),
        "step",
      ),
    counts: () => readCounts(watch.call(SCENE, () => episode.counts())),
    render: episode.render && (() => watch.call(SCENE, () => episode.render?.() as Picture)),
  };
}

/** The same scene, with its calls under the time-out. It may be a class's instance, so its members are read one by one. */
function watchedScene(scene: Scene): Scene {
  const {
    tickMs,
    lag,
    periodMs,
    onSkip,
    idle,
    metrics,
    actions,
    sentences,
    topView,
    teacher,
    sentenceTeacher,
    policies = {},
  } = scene;
  const watched = (policy: Policy): Policy =>
    checkedPolicy(
      watchedPolicy((seed) => policy.start(seed)),
      scene,
    );
  return {
    ...scene,
    ...{ tickMs, lag, periodMs, onSkip, idle, metrics, actions, sentences, topView },
    start: (seed) => watchedEpisode(readEpisode(watch.call(SCENE, () => scene.start(seed)))),
    candidates: scene.candidates?.bind(scene),
    questions: scene.questions?.bind(scene),
    commands: scene.commands,
    teacher: teacher && watched(teacher),
    sentenceTeacher: sentenceTeacher && watched(sentenceTeacher),
    policies: Object.fromEntries(Object.entries(policies).map(([name, policy]) => [name, watched(policy)])),
  };
}

async function sceneOf(exports: Exports): Promise<Scene> {
  const found = exports.scene ?? exports.makeScene ?? exports.default;
  if (found === undefined) throw new InputError("Found no scene. Export it as the default, or as scene.");
  if (typeof found !== "function") return readScene(found, "");
  return readScene(found.prototype?.start ? Reflect.construct(found, []) : await found(), "");
}

export async function loadUserScene(path: string): Promise<Scene> {
  return watchedScene(await loadModule(path, sceneOf));
}
