/** Text that is known to be safe markup. Everything else is escaped on its way into a page. */
export class Markup {
  constructor(readonly source: string) {}
}

/** What may stand in a template. Lists are joined, and `false`, `null` and `undefined` leave nothing. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** Control characters and lone surrogates, which XML forbids, and the marks that reorder the text around them. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\p{Cs}\uFFFE\uFFFF\u202A-\u202E\u2066-\u2069]/gu;
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return String(content)
    .replace(UNPRINTABLE, "\uFFFD")
    .replace(/[&<>"]/g, (character) => ENTITIES[character]);
}

/** A template for HTML or SVG whose values stay text, between tags and inside double-quoted attributes. */
export function markup(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(parts.map((part, index) => part + render(values[index])).join(""));
}

/** Data for the page's script. With no "<" in it, nothing can end the element or open a comment. */
export function embedJson(id: string, value: unknown): Markup {
  const json = new Markup(JSON.stringify(value).replaceAll("<", "\\u003c"));
  return markup`<script type="application/json" id="${id}">${json}</script>`;
}
