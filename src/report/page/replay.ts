import type { Replay } from "../../experiment/report-data.js";
import { packagePath, readText } from "../../io/files.js";
import { GREEN, GREY, INK, ORANGE, PURPLE, SKY } from "../charts.js";
import { grouped } from "../numbers.js";
import { embedJson, type Markup, markup } from "./markup.js";
import { extentOf } from "./plots/svg.js";
import type { Film } from "./replay-script.js";

/** Pixels along the longer side of a view, and around it. */
const [VIEW, BORDER] = [800, 24];
const KIND_COLOURS = [SKY, PURPLE, GREEN, GREY];
/** Views that are wider than this many times their height go above each other. */
const FLAT = 2.5;

/** The compiled source of replay-script.ts. */
export function replayScript(): string {
  // A browser hashes a script after it has made every line end a line feed.
  return readText(packagePath("dist/report/page/replay-script.js")).replaceAll("\r\n", "\n");
}

/** Turns the scene's units into whole pixels, which are all that the page needs and take the least room. */
function filmOf({ tracks, tickMs }: Replay): Film {
  const [{ walls }] = tracks;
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
  const [width, height] = pixel(right, bottom).map((edge) => edge + BORDER);
  return {
    tickMs,
    width,
    height,
    skipColour: ORANGE,
    walls: walls.map(([x1, y1, x2, y2]) => [...pixel(x1, y1), ...pixel(x2, y2)]),
    kinds: kinds.map((name, index) => ({
      name,
      colour: index === 0 ? INK : KIND_COLOURS[(index - 1) % KIND_COLOURS.length],
    })),
    tracks: tracks.map(({ frames, skipped, counts, ticks }) => {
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
      const names = [...new Set(counts.flatMap(([, now]) => Object.keys(now)))];
      return {
        frames: changes.join(";"),
        skipped,
        ticks,
        countNames: names,
        counts: counts.map(([tick, now]) => [
          tick,
          ...names.map((name) => Number((now[name] || 0).toPrecision(6))),
        ]),
      };
    }),
  };
}

export function replayMarkup(replay: Replay): Markup {
  const { seed, schedule, typicalOf, tracks } = replay;
  const film = filmOf(replay);
  const last = Math.max(...tracks.map(({ frames }) => frames.length)) - 1;
  const options = tracks.map(({ arm }, index) => markup`<option value="${index}">${arm}</option>`);
  const panels = tracks.slice(0, 2).map(({ arm }, index) => {
    const name =
      index === 1 && tracks.length > 2
        ? markup`<select aria-label="Policy">${options.slice(1)}</select>`
        : arm;
    return markup`<div><header>${name}</header><canvas width="${film.width}" height="${film.height}" role="img" aria-label="The scene from above"></canvas><output class="faint" aria-live="off"></output></div>`;
  });
  const key = [...film.kinds, { name: "skipped tick", colour: ORANGE }].map(
    ({ name, colour }, index) =>
      markup`<span style="color:${colour}">${index < film.kinds.length ? "●" : "■"}</span>&nbsp;${name} &ensp;`,
  );
  const choice =
    typicalOf === null
      ? "the first seed"
      : `a typical game, in that the difference between the teacher and ${typicalOf} is the nearest to its mean`;
  const cut = tracks.some(({ frames, ticks }) => frames.length <= ticks);
  return markup`<figure><div class="replay" id="replay">
<div class="panels${film.width > FLAT * film.height && " flat"}">${panels}</div>
<div class="key">${key}</div>
<div class="controls"><button type="button">Play</button><span id="now"></span></div>
<input type="range" min="0" max="${last}" value="0" aria-label="Tick" autocomplete="off">
<canvas class="strip" width="1600" height="36" role="img" aria-label="The skipped ticks of the whole game"></canvas>
<canvas class="near" width="1640" height="52" role="img" aria-label="The ticks around this one"></canvas>
<noscript>The replay needs JavaScript.</noscript>
</div><figcaption>Seed ${seed} on ${schedule}: ${choice}.${cut && ` Only the start of a long game is kept, here ${grouped(last)} ticks.`} Under the slider are the skipped ticks of the whole game, and then the 41 ticks around this one. On the slider, the arrow keys step and the space bar plays.</figcaption></figure>
${embedJson("film", film)}`;
}
