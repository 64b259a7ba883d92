// What a command shows. The terminal and the page are both drawn from it, so they cannot differ in a figure or a label.

import type { Replay } from "../experiment/report-data.js";
import type { Chart } from "./charts.js";
import type { Estimate } from "./numbers.js";

/** Words, or a figure whose interval a page can set apart. */
export type Shown = string | Estimate;
/** A table's rows. One of a single cell is a heading. */
export type Cells = readonly (readonly Shown[])[];

export interface TableBlock {
  readonly cells: Cells;
  readonly caption?: string;
  /** The default is 1, as is that of `textColumns`. The other columns are aligned right. */
  readonly headRows?: number;
  readonly textColumns?: number;
  /** Set where the last column holds sentences, and so is aligned left too. */
  readonly lastIsText?: boolean;
  /** A column that a phone has no room for. */
  readonly minorColumn?: number;
}

/** It is drawn in the page and saved beside it. */
export interface PlotBlock {
  /** Of its file. It never holds users' text. */
  readonly name: string;
  readonly title: string;
  /** How to read it. */
  readonly caption?: string;
  readonly chart: Chart;
}

/** Lines that are not wrapped, such as a scene's states. */
export interface ListBlock {
  readonly caption?: string;
  readonly items: readonly string[];
  readonly isCode?: boolean;
}

/** A string is a note. The terminal leaves out what it cannot draw, and what a page folds away. */
export type Block =
  | string
  | TableBlock
  | ListBlock
  | PlotBlock
  | { readonly replay: Replay }
  | { readonly folded: readonly Block[]; readonly summary: string }
  | false
  | undefined;

/** One with nothing in it is left out. */
export interface Section {
  readonly title: string;
  readonly blocks?: readonly Block[];
  /** What only the page has room for, and is not worked out for the terminal. */
  readonly details?: () => readonly Block[];
}

/** A few sentences that belong together. */
export type Finding = readonly string[];

export interface View {
  readonly title?: string | null;
  /** What was run, in a few lines. */
  readonly facts?: readonly string[];
  /** The few figures behind the findings. With them, a terminal shows the sections only on request. */
  readonly summary?: readonly Block[];
  readonly sections: readonly Section[];
  /** What a page explains where it opens, beside the usual terms. */
  readonly terms?: readonly (readonly [term: string, meaning: string])[];
  /** Those that the findings name. */
  readonly schedules?: readonly string[];
  /** The first sentence of the first is the verdict, which heads the page. */
  readonly findings: readonly Finding[];
  /** What to run next, and what for. */
  readonly next?: { readonly words: string; readonly command: string };
}

export function table(cells: Cells, shape: Omit<TableBlock, "cells"> = {}): TableBlock | false {
  return cells.length > (shape.headRows ?? 1) && { cells, ...shape };
}

/** The same sections, for the page alone. */
export function asDetails(sections: readonly Section[]): Section[] {
  return sections.map(({ title, blocks = [], details }) => ({
    title,
    details: () => [...blocks, ...(details?.() ?? [])],
  }));
}

/** The texts that there are. */
export function present(...texts: readonly (string | false | 0 | null | undefined)[]): string[] {
  return texts.filter((text) => typeof text === "string" && text !== "") as string[];
}
