import type { Captured, CapturedGoal, Omission, Wish } from '../../core/capture.ts';
import { filterEntries } from '../../core/collections.ts';
import { type Fields, formatAddress, type Resource, Unknown } from '../../core/state.ts';
import type { System } from '../../core/system.ts';
import type { Connection } from '../connection.ts';
import { HostContents } from './contents.ts';
import { declarableOf, type Fit, fit, isSame, unmetBy } from './fit.ts';
import { secretIn } from './secrecy.ts';
import { firstInputs, refuseUnmatchedPattern, type Subject, subjectsOf, unknown } from './subjects.ts';

export { checkWish } from './subjects.ts';

const MOST_ROUNDS = 6;

/**
 * Finds goals that hold on a host. An observer answers for the goal that it is given, so each resource is observed
 * again with its goal, as `check` will, until that holds.
 */
export async function captureHost(wish: Wish, host: Connection): Promise<Captured> {
  const { state } = host;
  const contents = new HostContents(host);
  const all = (await subjectsOf(wish, host)).map((subject) => new Portrait(subject, wish, host, contents));
  let open = all;
  for (let round = 0; open.length > 0 && round < MOST_ROUNDS; round++) {
    state.takeInterest(open.map((each) => each.interest()));
    await state.observe(open.map(({ subject: { system, key } }) => ({ system, key })));
    const hidden = open.flatMap(({ subject }) => {
      const seen = state.get(subject.system, subject.key);
      return subject.named && seen instanceof Unknown ? [[formatAddress(subject), seen] as const] : [];
    });
    if (hidden.length > 0) throw unknown(hidden);
    for (const { subject } of open) refuseUnmatchedPattern(subject, host);
    open = open.filter((each) => each.revise());
    const failures = await contents.fetch(open.flatMap((each) => each.wantedContents()));
    for (const [{ portrait, field }, why] of failures) portrait.withhold(field, why);
  }
  for (const each of open) each.abandon('It kept changing.');
  return {
    goals: all.flatMap((each) => each.goal() ?? []),
    omitted: all.flatMap((each) => each.omissions()),
    contents: contents.bytes,
  };
}

/** One resource's goal, as it takes shape. */
class Portrait {
  private readonly system: System;
  private readonly withheld = new Map<string, Pick<Omission, 'why' | 'secret'>>();
  private readonly secret = new Set<string>();
  private fitted: Fit | undefined;
  private refusal: string | undefined;

  constructor(
    public subject: Subject,
    private readonly wish: Wish,
    private readonly host: Connection,
    private readonly contents: HostContents,
  ) {
    this.system = host.state.systems.get(subject.system) as System;
  }

  interest(): Subject & { fields: Fields } {
    const { system, subject, fitted } = this;
    if (!fitted) return { ...subject, fields: {}, inputs: firstInputs(system, subject) };
    const part = (input: boolean): Fields =>
      filterEntries(fitted.declared.fields, (name) => (system.fields.get(name)?.input ?? false) === input);
    return { ...subject, fields: part(false), inputs: part(true) };
  }

  /** Takes up what was just observed. True while the goal still changes. */
  revise(): boolean {
    const { system, subject, fitted: earlier } = this;
    const resource = this.host.state.get(subject.system, subject.key) as Resource | Unknown;
    if (resource instanceof Unknown) return this.abandon(`It is unknown: ${resource.reason}.`);
    if (!resource.exists && !subject.named) return this.abandon('It went away, or its name is not in UTF-8.');
    for (const name of earlier && resource.exists ? unmetBy(system, resource, earlier.declared.fields) : [])
      if (name in resource && name !== 'exists') this.withhold(name, 'It changes by itself.');
    const fitted = fit(system, subject, resource, this.allowedOf(resource));
    if (typeof fitted === 'string') return this.abandon(fitted);
    this.fitted = fitted;
    this.subject = { ...subject, key: fitted.declared.key };
    return !isSame(earlier?.declared, fitted.declared);
  }

  wantedContents(): { system: System; key: string; digest: string; field: string; portrait: Portrait }[] {
    const { system, subject, fitted } = this;
    return Object.entries(fitted?.written ?? {})
      .filter(([field]) => system.fields.get(field)?.content)
      .map(([field, digest]) => ({ system, key: subject.key, digest: String(digest), field, portrait: this }));
  }

  withhold(field: string, why: string, secret = false): void {
    if (!this.withheld.has(field)) this.withheld.set(field, { why, ...(secret && { secret }) });
  }

  abandon(why: string): false {
    this.refusal = why;
    return false;
  }

  goal(): CapturedGoal | undefined {
    const { subject, fitted, refusal } = this;
    if (!fitted || refusal) return undefined;
    return { system: subject.system, key: subject.label, fields: fitted.written, secret: [...this.secret] };
  }

  omissions(): Omission[] {
    const address = formatAddress({ system: this.subject.system, key: this.subject.label });
    if (this.refusal) return [{ address, why: this.refusal }];
    const dropped = [...(this.fitted?.dropped ?? [])].map(([field, why]) => [field, { why }] as const);
    return [...new Map([...dropped, ...this.withheld])].map(([field, reason]) => ({ address, field, ...reason }));
  }

  private allowedOf(resource: Resource): Fields {
    const { system, wish } = this;
    const isWanted = (name: string): boolean =>
      !wish.without?.some((each) => each === name || each === `${system.name}.${name}`);
    const fields = declarableOf(system, resource);
    for (const name of [...system.fields.keys()].filter(isWanted)) {
      // What an observer could not decode would compare as equal here, and be written as other bytes elsewhere.
      if (JSON.stringify(fields[name])?.includes('\ufffd')) this.withhold(name, 'It is not in UTF-8.');
      const why = this.secrecyOf(name, fields[name]);
      if (!why) continue;
      this.secret.add(name);
      if ((wish.secrets ?? 'omit') === 'omit') this.withhold(name, why, true);
      else if (!(name in fields)) this.withhold(name, 'It cannot be read.');
    }
    return filterEntries(fields, (name) => isWanted(name) && !this.withheld.has(name));
  }

  private secrecyOf(name: string, value: Fields[string] | undefined): string | undefined {
    const { system, subject, host } = this;
    const field = system.fields.get(name);
    const at = (key: string): Fields | undefined => host.state.resource({ system: system.name, key });
    if (field?.content && system.definition.confidential?.(subject.key, at)) return 'It is private on the host.';
    // A flag tells only whether there is a secret.
    if (value === undefined || typeof value === 'boolean') return undefined;
    if (field?.secret) return 'It is secret.';
    const text = field?.content ? this.contents.bytes.get(String(value))?.toString() : value;
    return text === undefined ? undefined : secretIn(text, host.site.secrets);
  }
}
