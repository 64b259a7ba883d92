import { type Counts, isPercent } from "../../engine/metric.js";
import type { Track } from "../../experiment/film-job.js";
import type { Replay } from "../../experiment/report-data.js";
import { packagePath, readText } from "../../io/files.js";
import { episodeScore } from "../../stats/scale.js";
import { GREEN, GREY, INK, ORANGE, PURPLE, SKY } from "../charts.js";
import { grouped, inWords } from "../numbers.js";
import { present } from "../view.js";
import { embedJson, type Markup, markup } from "./markup.js";
import { extentOf } from "./plots/svg.js";
import type { Film } from "./replay-script.js";

/** Pixels along the longer side of a view, and around it. */
const [VIEW, BORDER] = [800, 24];
const COUNTS_SHOWN = 5;
const KIND_COLOURS = [SKY, PURPLE, GREEN, GREY];
/** Darker than any figure, and than the other mark. */
const STARVED = "#a01a58";
/** Views that are wider than this many times their height go above each other. */
const FLAT = 2.5;

/** The compiled source of replay-script.ts. */
export function replayScript(): string {
  // A browser hashes a script after it has made every line end a line feed.
  return readText(packagePath("dist/report/page/replay-script.js")).replaceAll("\r\n", "\n");
}

/** A picture track has no frames of figures. */
function lastFilmedTick({ frames, ageTicks }: Track): number {
  return ageTicks?.length ?? frames.length - 1;
}

/** The page's metric from a tick's counts. It is left out while it is undefined. */
function describeScore(metric: Replay["metric"], tick: number, counts: Counts): string[] {
  const score = episodeScore({ ticks: tick, decisions: Number.NaN, counts }, metric);
  return Number.isFinite(score) && metric.count !== "ticks"
    ? [`${inWords(metric.name)}\u00a0${grouped(Number(score.toPrecision(4)))}${isPercent(metric) ? "%" : ""}`]
    : [];
}

/** Turns the scene's units into whole pixels, which are all that the page needs and take the least room. */
function filmOf({ tracks, tickMs, metric }: Replay): Film {
  const [{ walls, pictures }] = tracks;
  const figures = tracks.flatMap(({ frames }) => frames.flat());
  const [left, right] = extentOf([...walls.flatMap(([x1, , x2]) => [x1, x2]), ...figures.map(({ x }) => x)]);
  const [bottom, top] = extentOf([
    ...walls.flatMap(([, y1, , y2]) => [y1, y2]),
    ...figures.map(({ y }) => y),
  ]);
  const scale = VIEW / Math.max(right - left, top - bottom);
  const pixel = (x: number, y: number): number[] => [
    Math.round(BORDER + scale * (x - left)),
    Math.round(BORDER + scale * (top - y)),
  ];
  const kinds = [...new Set(figures.map(({ kind }) => kind))];
  // Twice a picture's size, so that its border is sharp.
  const [width, height] = pictures
    ? [2 * pictures.width, 2 * pictures.height]
    : pixel(right, bottom).map((edge) => edge + BORDER);
  return {
    tickMs,
    width,
    height,
    marks: [
      { name: pictures ? "stale" : "skipped", colour: ORANGE },
      { name: "starved", colour: STARVED },
    ],
    walls: walls.map(([x1, y1, x2, y2]) => [...pixel(x1, y1), ...pixel(x2, y2)]),
    kinds: kinds.map((name, index) => ({
      name,
      colour: index === 0 ? INK : KIND_COLOURS[(index - 1) % KIND_COLOURS.length],
    })),
    tracks: tracks.map((track) => {
      const { frames, skipped, stale = skipped, starved = [], counts, ticks, pictures, ageTicks } = track;
      let previous: number[] = [];
      const changes = frames.map((frame) => {
        const numbers = frame.flatMap(({ kind, x, y, radius, angleDegrees }) => [
          kinds.indexOf(kind),
          ...pixel(x, y),
          Math.round(scale * radius),
          angleDegrees === undefined ? -1 : Math.round(((angleDegrees % 360) + 360) % 360),
        ]);
        const change = numbers.map((number, index) => number - (previous[index] ?? 0) || "").join();
        previous = numbers;
        return [numbers.length, change].join();
      });

      const shown = (now: Counts): string[] =>
        Object.entries(now)
          .filter(([name]) => name !== metric.name)
          .slice(0, COUNTS_SHOWN)
          .map(([name, count]) => `${inWords(name)}\u00a0${grouped(Number((count || 0).toPrecision(6)))}`);
      return {
        frames: changes.join(";"),
        marked: [stale, starved],
        lastTick: lastFilmedTick(track),
        pictures,
        ageTicks,
        ticks,
        captions: counts.map(
          ([tick, now]) => [tick, [...describeScore(metric, tick, now), ...shown(now)].join(", ")] as const,
        ),
      };
    }),
  };
}

export function replayMarkup(replay: Replay): Markup {
  const { seed, task, schedule, typicalIn, tracks } = replay;
  const film = filmOf(replay);
  const last = Math.max(...tracks.map(lastFilmedTick));
  const [{ pictures }] = tracks;
  const marks = film.marks.filter((_, mark) => mark === 0 || tracks.some(({ starved }) => starved?.length));
  const marked = marks.map(({ name }) => name).join(" and ");
  const options = tracks.map(({ arm }, index) => markup`<option value="${index}">${arm}</option>`);
  const panels = tracks.slice(0, 2).map(({ arm }, index) => {
    const name =
      index === 1 && tracks.length > 2
        ? markup`<select aria-label="Policy" autocomplete="off">${options.slice(1)}</select>`
        : arm;
    return markup`<div><header>${name}</header><canvas width="${film.width}" height="${film.height}" role="img" aria-label="${pictures ? "The scene" : "The scene from above"}"></canvas><output class="faint" aria-live="off"></output></div>`;
  });
  const key = [...film.kinds, ...marks.map(({ name, colour }) => ({ name: `${name} tick`, colour }))].map(
    ({ name, colour }, index) =>
      markup`<span style="color:${colour}">${index < film.kinds.length ? "●" : "■"}</span>&nbsp;${name} &ensp;`,
  );
  const typical =
    typicalIn === "score" ? "its score" : `the difference between ${tracks[0].arm} and ${tracks[1]?.arm}`;
  const choice =
    typicalIn === null
      ? "the first seed"
      : `a typical episode, chosen because ${typical} is nearest to the mean`;
  const sides =
    tracks.length > 1 &&
    `. Top row: ${tracks[0].arm}. Bottom row: ${tracks.length > 2 ? "the chosen policy" : tracks[1].arm}.`;
  const cut = tracks.some((track) => lastFilmedTick(track) < track.ticks);
  const ticksApart = Math.max(...tracks.map((track) => track.pictures?.ticksApart ?? 1));
  const notes = present(
    cut && `Only the start of a long episode is kept, here ${grouped(last)} ticks.`,
    ticksApart > 1 && `Pictures are up to ${ticksApart} ticks apart.`,
    pictures &&
      "A tick is stale when its action is based on an older observation than it would be at zero latency.",
    marks.length > 1 && "On a starved tick, the queue of actions was empty.",
  );
  return markup`<figure><div class="replay" id="replay">
<div class="panels${film.width > FLAT * film.height && " flat"}">${panels}</div>
<div class="key">${key}</div>
<div class="controls"><button type="button">Play</button><span id="now"></span></div>
<input type="range" min="0" max="${last}" value="0" aria-label="Tick" autocomplete="off">
<div class="strip-label">The whole episode${sides}</div>
<canvas class="strip" width="1600" height="36" role="img" aria-label="The ${marked} ticks of the whole episode"></canvas>
<div class="strip-label">The 41 ticks around this one</div>
<canvas class="near" width="1640" height="52" role="img" aria-label="The ticks around this one"></canvas>
<noscript>The replay needs JavaScript.</noscript>
</div><figcaption>Seed ${seed}${task && ` of ${task}`} on ${schedule}: ${[`${choice}.`, ...notes].join(" ")} The strips mark the ${marked} ticks. On the slider, the arrow keys step and the space bar plays.</figcaption></figure>
${embedJson("film", film)}`;
}
