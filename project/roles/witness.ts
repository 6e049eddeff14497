import { equal, type Json } from '../../core/json.ts';
import type { Outlook } from '../../core/site.ts';
import { Unknown } from '../../core/state.ts';

type Answer = Json | Unknown | undefined;

interface Sighting {
  ask(outlook: Outlook): Answer;
  readonly answer: Answer;
}

/** A result, with all that was seen of the world to get it. */
export interface Witnessed<T> {
  readonly result: T;
  readonly sightings: readonly Sighting[];
}

/** A host is declared several times in a run. This tells which results still stand, so that the rest alone are redone. */
export class Witness {
  /** To be rendered through. */
  readonly outlook: Outlook;
  private sightings: Sighting[] = [];

  constructor(private readonly real: Outlook) {
    this.outlook = {
      systems: real.systems,
      factsOf: (host) => this.see((outlook) => outlook.factsOf(host)),
      view: {
        get: (system, key) => this.see(({ view }) => view.get(system, key)),
        keys: (system) => this.see(({ view }) => view.keys(system)),
      },
    };
  }

  /** `earlier` if the world still looks as it did then; else what `work` gives now. */
  refresh<T>(earlier: Witnessed<T> | undefined, work: () => T): Witnessed<T> {
    if (earlier?.sightings.every(({ ask, answer }) => isSame(ask(this.real), answer))) return earlier;
    this.sightings = [];
    const result = work();
    return { result, sightings: this.sightings.splice(0) };
  }

  private see<T extends Answer>(ask: (outlook: Outlook) => T): T {
    const answer = ask(this.real);
    this.sightings.push({ ask, answer });
    return answer;
  }
}

function isSame(now: Answer, then: Answer): boolean {
  return now === then || (!(now instanceof Unknown) && !(then instanceof Unknown) && equal(now, then));
}
