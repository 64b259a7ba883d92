/** A word for each place, so that a bag of word pairs can tell them apart. */
const PLACES = ["last", "before", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];
export const MAX_LAST_DECISIONS = PLACES.length;
/** More than can be awaited and read at once. */
const KEPT = 2000;

/** One episode's latest decisions, by name, which a decider that was trained in hindsight reads after its sentence. */
export class LastDecisions {
  /** Oldest first. */
  private readonly names: string[] = [];

  add(name: string): void {
    if (this.names.push(name) > 2 * KEPT) this.names.splice(0, KEPT);
  }

  /** Such as "… | last fire | before turn-left". It leaves out the `awaited` latest, which have not come back yet. */
  after(sentence: string, count: number, awaited = 0): string {
    let text = sentence;
    for (let place = 0; place < count; place++)
      text += ` | ${PLACES[place]} ${this.names.at(-1 - awaited - place) ?? "none"}`;
    return text;
  }
}
