import { kindOf } from "./answers.js";

/** A name without what differs when it is typed again or saved on another system: letter case and Unicode form. */
export function foldSpelling(name: string): string {
  return name.normalize("NFKC").toLowerCase();
}

/** Gives every spelling of a name the one that came first, so that "Shoot" and "shoot" are one category. */
class Spellings {
  private readonly firsts = new Map<string, string>();
  private readonly known = new Map<string, string>();

  of<Name extends string | undefined>(name: Name): string | Name {
    if (name === undefined) return name;
    let first = this.known.get(name);
    if (first !== undefined) return first;
    const folded = foldSpelling(name);
    first = this.firsts.get(folded) ?? name.normalize("NFC");
    this.firsts.set(folded, first);
    this.known.set(name, first);
    return first;
  }
}

/** The names of one run, across all its files. */
export class Vocabulary {
  readonly actor = new Spellings();
  readonly order = new Spellings();
  readonly game = new Spellings();
  readonly category = new Spellings();
  readonly kind = new Spellings();

  /** An option is spelled as its category is, whatever its target. */
  optionOf<Name extends string | undefined>(option: Name): string | Name {
    if (option === undefined) return option;
    const kind = kindOf(option);
    return this.category.of(kind) + option.slice(kind.length);
  }
}
