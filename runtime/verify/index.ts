import { mapValues } from '../../core/collections.ts';
import { maskProblem } from '../../core/secrets.ts';
import type { Site } from '../../core/site.ts';
import { formatAddress, parseAddress } from '../../core/state.ts';
import { claimless } from '../calls/intents.ts';
import { hostReport } from '../describe.ts';
import { change, visit } from '../fleet.ts';
import type { Host, Intent, OpenTransaction } from '../intent.ts';
import type { Declarer } from '../intents/declare.ts';
import type { HostReport, HostStatus, Progress, ReportWith, RunOptions } from '../report.ts';
import type { Checkout } from '../stamp.ts';
import { WEIGHTS } from './bench.ts';
import { Course, type CourseOptions } from './course.ts';
import { type Named, type Subject, subjectsOf } from './subjects.ts';
import { Tally, type Verification } from './tally.ts';

export { checkNamed } from './subjects.ts';
export type { ActionVerdict, Finding, Verification } from './tally.ts';

export interface VerifyOptions extends Omit<RunOptions, 'confirm'>, CourseOptions {
  /** Only these, as `stop` or `app.stop`. */
  readonly actions?: readonly string[];
  /** A host on which any action was not exercised is `undecided`, and not only one on which none was. */
  readonly strict?: boolean;
  /** Asked once, with the actions and the resources of every host. Declined hosts stay `planned`. */
  readonly confirm?: (plans: ReportWith<Verification>) => Promise<boolean>;
}

/** Moves what the steps saved out of a journal that is about to go, and prints where to. */
const RESCUE = `[ -n "$(find "$ordain_journal/saved" ! -type d | head -n 1)" ] || exit 0
mkdir -p "$ordain_state/rescued" && ordain_to=$(mktemp -d "$ordain_state/rescued/verify.XXXXXX") &&
  mv "$ordain_journal/saved" "$ordain_to" && printf %s "$ordain_to"`;

/** Tries a system's actions on each host inside one transaction, which never commits. */
export class Verifier {
  private readonly results = new Map<string, { tally: Tally; subjects: readonly Subject[] }>();

  constructor(
    private readonly site: Site,
    private readonly declarer: Declarer,
    private readonly named: Named,
    private readonly options: VerifyOptions,
  ) {}

  async run(checkout: Checkout): Promise<ReportWith<Verification>> {
    const { site } = this;
    const { confirm, onProgress, ...rest } = this.options;
    // A step ends many times over here, and the report says how.
    const isWanted = (event: Progress): boolean =>
      event.type === 'step' ? event.state === 'started' : event.type !== 'finished' && event.type !== 'output';
    const options = { ...rest, onProgress: (event: Progress) => void (isWanted(event) && onProgress?.(event)) };
    const plans = await visit<Verification>(site, options, 'read', (host) => this.outline(host));
    const hosts = site.hosts.filter((name) => plans.hosts[name]?.status === 'planned');
    if (hosts.length > 0 && confirm && !(await confirm(plans))) return plans;

    const intent: Intent = {
      why: 'verify',
      aim: async (host) => claimless(host),
      script: (transaction) => this.exercise(transaction, plans.hosts[transaction.host.name]?.borrowed ?? []),
    };
    const ran = await change({ ...site, hosts }, intent, options, checkout);
    const reports = mapValues(plans.hosts, (plan, name) => {
      const report = { ...plan, ...this.concluded(ran.hosts[name] ?? plan, name) };
      onProgress?.({ host: name, type: 'finished', report });
      return report;
    });
    return { ...plans, hosts: reports };
  }

  private subjectsOn({ state }: Host): Subject[] {
    return subjectsOf(this.named, state.systems, this.options.actions);
  }

  private courseOf(host: Host, { system, actions }: Subject): Course {
    return new Course(host, this.declarer, system, actions, this.options);
  }

  private async outline(host: Host): Promise<{ status: HostStatus } & Verification> {
    const subjects = this.subjectsOn(host);
    const [resources, given, borrowed]: [string[], string[], string[]] = [[], [], []];
    for (const subject of subjects.filter(({ obstacle }) => !obstacle)) {
      const course = this.courseOf(host, subject);
      given.push(...(await course.given()));
      resources.push(...course.resources);
      borrowed.push(...(await course.borrowable()).map((key) => formatAddress({ system: subject.system.name, key })));
    }
    const actions = subjects
      .flatMap((subject) => subject.actions)
      .map(({ id }) => ({ action: id, verdict: 'not_exercised', trials: 0 }) as const);
    const shown = (addresses: string[]): string[] =>
      [...new Set(addresses)].map((text) => this.site.secrets.mask(text));
    return { status: 'planned', resources: shown(resources), given: shown(given), borrowed, actions, findings: [] };
  }

  private async exercise(transaction: OpenTransaction, borrowed: readonly string[]): Promise<'discard'> {
    const { host } = transaction;
    const [tally, subjects] = [new Tally(), this.subjectsOn(host)];
    this.results.set(host.name, { tally, subjects });
    for (const subject of subjects) {
      const { system, actions, obstacle } = subject;
      const keys = borrowed
        .map(parseAddress)
        .flatMap((address) => (address?.system === system.name ? address.key : []));
      if (system.actions.size === 0) tally.notes.push(`${system.name} has no actions of its own to try.`);
      if (!obstacle) await this.courseOf(host, subject).run(transaction, tally, keys);
      else {
        tally.warnings.push({ kind: 'not_tried', message: `${system.name} was not tried: ${obstacle}.`, sources: [] });
        for (const action of actions) tally.excuse(action, obstacle, WEIGHTS.step);
      }
    }
    const rescued = tally.damage.length > 0 ? `${(await host.session.job(RESCUE)).at(-1)?.data ?? ''}` : '';
    if (rescued) tally.notes.push(`What the steps saved for their undos is kept in ${rescued}.`);
    return 'discard';
  }

  private concluded(report: HostReport, name: string): HostReport & Partial<Verification> {
    const { secrets } = this.site;
    const result = this.results.get(name);
    if (!result) return report;
    const { tally, subjects } = result;
    const actions = subjects.flatMap((subject) => subject.actions).map((action) => tally.verdictOn(action));
    const untried = actions.filter(({ verdict }) => verdict === 'not_exercised').length;
    const isOpen = untried + tally.warnings.length > 0 && (this.options.strict || untried === actions.length);
    const verdict = tally.findings.length > 0 ? 'failed' : isOpen ? 'undecided' : 'unchanged';
    const status = tally.damage.length > 0 ? 'damaged' : report.status === 'unchanged' ? verdict : report.status;
    return {
      ...hostReport(status, secrets, {
        ...report,
        status,
        steps: [],
        problems: [...tally.findings, ...tally.damage, ...report.problems],
        warnings: [...report.warnings, ...tally.warnings],
        notes: [...report.notes, ...tally.notes],
      }),
      actions: actions.map((each) => (each.reason ? { ...each, reason: secrets.mask(each.reason) } : each)),
      findings: tally.findings.map(({ kind, action, address, field, ...problem }) => ({
        ...maskProblem({ kind, ...problem }, secrets),
        ...{ kind, action, address: address && secrets.mask(address), field },
      })),
    };
  }
}
