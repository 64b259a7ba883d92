/** A word for each place, so that a bag of word pairs can tell them apart. */
const PLACES = ["last", "before", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];
export const MAX_LAST_DECISIONS = PLACES.length;

/** One episode's latest decisions, by name, which a decider that was trained in hindsight reads after its sentence. */
export class LastDecisions {
  private readonly names = PLACES.map(() => "none");

  add(name: string): void {
    this.names.unshift(name);
    this.names.pop();
  }

  /** Such as "… | last fire | before turn-left". */
  after(sentence: string, count: number): string {
    let text = sentence;
    for (let place = 0; place < count; place++) text += ` | ${PLACES[place]} ${this.names[place]}`;
    return text;
  }
}
