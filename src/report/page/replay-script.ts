// Runs in the reader's browser. The page holds this file as it is compiled, so it may import types alone.

/** A replay in pixels. */
export interface Film {
  readonly tickMs: number;
  readonly width: number;
  readonly height: number;
  /** What a tick may be marked as. The last that applies is drawn. */
  readonly marks: readonly { readonly name: string; readonly colour: string }[];
  readonly walls: readonly (readonly number[])[];
  readonly kinds: readonly { readonly name: string; readonly colour: string }[];
  readonly tracks: readonly {
    /**
     * Frames between semicolons. Each has a count of numbers, and then how far each has moved since the frame before,
     * with zeros left empty. A figure takes five: kind, x, y, radius, and its angle in degrees or −1.
     */
    readonly frames: string;
    /** The ticks of each mark. */
    readonly marked: readonly (readonly number[])[];
    /** The last that was filmed. */
    readonly lastTick: number;
    readonly pictures?: { readonly ticksApart: number; readonly files: readonly string[] };
    readonly ageTicks?: readonly (number | null)[];
    readonly ticks: number;
    /** A tick, and the score and counts from that tick on. */
    readonly captions: readonly (readonly [tick: number, words: string])[];
  }[];
}

const TICKS_AROUND = 20;
const ROW_GAP = 4;

function find<Found extends Element>(selector: string, within: ParentNode = document): Found {
  return within.querySelector(selector) as Found;
}

function decode(text: string): number[][] {
  let previous: number[] = [];
  return text.split(";").map((frame) => {
    const [length, ...changes] = frame.split(",").map(Number);
    previous = changes.slice(0, length).map((change, index) => change + (previous[index] ?? 0));
    return previous;
  });
}

const film: Film = JSON.parse(find("#film").textContent);
const tracks = film.tracks.map((track) => ({
  ...track,
  frames: decode(track.frames),
  markAt: new Map(
    track.marked.flatMap((ticks, mark) => ticks.map((tick) => [tick, film.marks[mark]] as const)),
  ),
  images: track.pictures?.files.map((file) =>
    Object.assign(new Image(), { src: `data:image/jpeg;base64,${file}` }),
  ),
}));
type Track = (typeof tracks)[number];
const slider = find<HTMLInputElement>("#replay input");
const button = find<HTMLButtonElement>("#replay button");
const chooser = document.querySelector<HTMLSelectElement>("#replay select");
const lastTick = Number(slider.max);
let animation: number | undefined;

function clear(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.reset();
  pen.strokeStyle = pen.fillStyle = getComputedStyle(canvas).color;
  return pen;
}

function line(pen: CanvasRenderingContext2D, width: number, [x1, y1, x2, y2]: readonly number[]): void {
  pen.lineWidth = width;
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
  pen.stroke();
}

function drawPanel(panel: Element, track: Track, tick: number): void {
  const canvas = find<HTMLCanvasElement>("canvas", panel);
  const pen = clear(canvas);
  // One pixel of the screen, so that marks keep their size on a phone.
  const pixel = film.width / canvas.clientWidth;
  const isOver = tick > track.lastTick;
  const frame = track.frames[Math.min(tick, track.frames.length - 1)];
  const ink = pen.fillStyle;
  pen.globalAlpha = isOver ? 0.25 : 0.6;
  for (const wall of film.walls) line(pen, 1.5 * pixel, wall);
  pen.globalAlpha = isOver ? 0.4 : 1;
  const image = track.images?.at(
    tick >= track.lastTick ? -1 : Math.floor(tick / (track.pictures?.ticksApart ?? 1)),
  );
  if (image?.complete) pen.drawImage(image, 0, 0, film.width, film.height);
  else image?.addEventListener("load", draw);
  for (let at = frame.length - 5; at >= 0; at -= 5) {
    const [kind, x, y, radius, degrees] = frame.slice(at, at + 5);
    pen.strokeStyle = pen.fillStyle = kind === 0 ? ink : film.kinds[kind].colour;
    pen.beginPath();
    pen.arc(x, y, Math.max(radius, 4 * pixel), 0, 2 * Math.PI);
    pen.fill();
    const [angle, reach] = [(degrees * Math.PI) / 180, at === 0 ? 300 : 2 * radius];
    if (degrees >= 0)
      line(pen, 1.5 * pixel, [x, y, x + reach * Math.cos(angle), y - reach * Math.sin(angle)]);
  }
  const mark = track.markAt.get(tick);
  if (mark) {
    pen.strokeStyle = mark.colour;
    pen.lineWidth = 8 * pixel;
    pen.strokeRect(0, 0, film.width, film.height);
  }
  const words = (track.captions.findLast(([from]) => from <= tick)?.slice(1) ?? []).filter(Boolean);
  const age = track.ageTicks?.[tick];
  if (mark?.name === "starved") words.push(mark.name);
  else if (age !== undefined) words.push(age === null ? "no answer yet" : `acts on tick\u00a0${tick - age}`);
  if (tick >= track.ticks) words.push(`ended at tick\u00a0${track.ticks}`);
  else if (isOver) words.push("not recorded from here on");
  find("output", panel).textContent = words.join(", ");
}

/** A row for each track, of a cell for each tick from `first` to `last`. The present tick is outlined. */
function drawTicks(
  canvas: HTMLCanvasElement,
  shown: readonly Track[],
  first: number,
  last: number,
  now: number,
): void {
  const pen = clear(canvas);
  const ink = pen.fillStyle;
  const step = canvas.width / (last - first + 1);
  const size = step > 10 ? step - 4 : step;
  const height = (canvas.height + ROW_GAP) / shown.length;
  for (const [row, track] of shown.entries())
    for (let tick = Math.max(0, first); tick <= Math.min(last, track.lastTick); tick++) {
      const mark = track.markAt.get(tick);
      [pen.fillStyle, pen.globalAlpha] = mark ? [mark.colour, 1] : [ink, 0.1];
      pen.fillRect((tick - first) * step, row * height, size, height - ROW_GAP);
    }
  [pen.globalAlpha, pen.lineWidth] = [1, 4];
  pen.strokeRect((now - first) * step, 2, size, canvas.height - 4);
}

function draw(): void {
  const tick = slider.valueAsNumber;
  const panels = [...document.querySelectorAll(".panels>div")];
  const shown = panels.map((_, index) => tracks[index === 1 && chooser ? Number(chooser.value) : index]);
  for (const [index, panel] of panels.entries()) drawPanel(panel, shown[index], tick);
  drawTicks(find(".strip"), shown, 0, lastTick, tick);
  drawTicks(find(".near"), shown, tick - TICKS_AROUND, tick + TICKS_AROUND, tick);
  const marks = new Set(shown.flatMap(({ markAt }) => markAt.get(tick)?.name ?? []));
  const words = [`Tick ${tick}`, `${((tick * film.tickMs) / 1000).toFixed(2)} s`, ...marks].join(", ");
  find("#now").textContent = words;
  slider.setAttribute("aria-valuetext", words);
}

function pause(): void {
  if (animation !== undefined) cancelAnimationFrame(animation);
  animation = undefined;
  button.textContent = "Play";
}

/** Plays at the scene's own speed. */
function play(): void {
  const from = slider.valueAsNumber === lastTick ? 0 : slider.valueAsNumber;
  const startedAt = performance.now();
  const advance = (): void => {
    slider.valueAsNumber = Math.min(
      lastTick,
      from + Math.floor((performance.now() - startedAt) / film.tickMs),
    );
    draw();
    if (slider.valueAsNumber < lastTick) animation = requestAnimationFrame(advance);
    else pause();
  };
  button.textContent = "Pause";
  advance();
}

const toggle = (): void => (animation === undefined ? play() : pause());
button.addEventListener("click", toggle);
slider.addEventListener("keydown", (event) => {
  if (event.key !== " ") return;
  event.preventDefault();
  toggle();
});
slider.addEventListener("input", () => {
  pause();
  draw();
});
chooser?.addEventListener("change", draw);
// After Back, a browser may restore the controls only once this script has run.
addEventListener("pageshow", draw);
matchMedia("(prefers-color-scheme:dark)").addEventListener("change", draw);
draw();
