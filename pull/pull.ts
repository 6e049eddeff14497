import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { digestOf } from '../core/contents.ts';
import { InputError } from '../core/diagnostics.ts';
import { Secrets } from '../core/secrets.ts';
import type { Site } from '../core/site.ts';
import { Unknown } from '../core/state.ts';
import { reportOf } from '../project/findings.ts';
import { planLive } from '../runtime/commands/planning.ts';
import { exitCode } from '../runtime/exit-code.ts';
import { HostFailure, problemsOf } from '../runtime/failure.ts';
import { change } from '../runtime/fleet.ts';
import type { Intent } from '../runtime/intent.ts';
import { applying } from '../runtime/intents/apply.ts';
import { Declarer } from '../runtime/intents/declare.ts';
import { decrypted, type Header, MOST_BYTES, verified } from '../runtime/pull/envelope.ts';
import { fetchBundle } from '../runtime/pull/fetch.ts';
import { BundledCheckout, Memory, supersession, timeOf } from '../runtime/pull/freshness.ts';
import { locate, shownPlace } from '../runtime/pull/place.ts';
import { Refusal } from '../runtime/pull/refusal.ts';
import { isSuccess, lastSuccessIn, metricsOf, PULL_REPORT_FORMAT, type PullReport } from '../runtime/pull/report.ts';
import { writeAtomically } from '../runtime/pull/write.ts';
import { type HostReport, REPORT_FORMAT, type RunOptions } from '../runtime/report.ts';
import { HOST_KEYS, readHostTrust, readIdentities } from './host-keys.ts';
import { type Contents, deserialise } from './payload.ts';
import { keyError } from './trust.ts';
import { withBundledProject } from './unpacked.ts';

const FETCH_SECONDS = 120;

export interface PullOptions
  extends Pick<RunOptions, 'budget' | 'confirm' | 'diffs' | 'lockWait' | 'signal' | 'onProgress' | 'trace'> {
  /** A bundle, or a folder of them: a URL or a path. By default, what the host's `trust.json` names. */
  readonly source?: string | undefined;
  /** The folder with the host's key and `trust.json`. */
  readonly keys?: string | undefined;
  /** Only plan. It leaves no report and no metrics, unless their files are named. */
  readonly check?: boolean | undefined;
  readonly report?: string | undefined;
  readonly metrics?: string | undefined;
  readonly timeout?: number | undefined;
  readonly maxBytes?: number | undefined;
  /** @internal */
  readonly secrets?: Secrets | undefined;
}

type Ending = Pick<PullReport, 'status' | 'exit' | 'problems' | 'run'>;

/** Fetches this host's bundle, and applies it. However that ends, it is in the report: this throws nothing. */
export async function pull(options: PullOptions = {}): Promise<PullReport> {
  const started = Date.now();
  const secrets = options.secrets ?? new Secrets();
  const run = new Pull(options, secrets);
  const ending = await run.attempt().catch((error: unknown) => endingOf(error, run.hasBegun));
  const place = (given: string | undefined, name: string): string | undefined =>
    given ?? (options.check ? undefined : join(`${run.stateDir}-pull`, name));
  const [reportFile, metricsFile] = [place(options.report, 'report.json'), place(options.metrics, 'ordain_pull.prom')];
  const { problems } = reportOf(ending.problems, secrets);
  let report: PullReport = {
    ...{ format: PULL_REPORT_FORMAT, status: ending.status, exit: ending.exit, ...run.known },
    started: timeOf(started),
    seconds: (Date.now() - started) / 1000,
    lastSuccess: isSuccess(ending.status) ? timeOf(started) : reportFile && lastSuccessIn(reportFile),
    ...{ problems, run: ending.run },
  };
  const leave = (path: string | undefined, text: () => string, mode: number): void => {
    try {
      if (path !== undefined) writeAtomically(path, text(), mode);
    } catch (error) {
      // Exit 1 would promise that nothing was changed.
      const exit = report.exit || (report.status === 'changed' ? 6 : 1);
      report = { ...report, exit, problems: [...report.problems, ...problemsOf(error)] };
    }
  };
  leave(metricsFile, () => metricsOf(report), 0o644);
  leave(reportFile, () => `${JSON.stringify(report, null, 2)}\n`, 0o600);
  return report;
}

function endingOf(error: unknown, hasBegun: boolean): Ending {
  const problems = problemsOf(error);
  if (error instanceof HostFailure) return { status: error.status, exit: 6, problems };
  if (hasBegun) return { status: 'unknown', exit: 6, problems };
  const isRefused = error instanceof Refusal || problems.some(({ kind }) => kind === 'bad_bundle');
  return { status: isRefused ? 'refused' : 'invalid', exit: 1, problems };
}

/** One run, and what it has learnt by the time it ends. */
class Pull {
  known: Pick<PullReport, 'project' | 'host' | 'source' | 'bundle'> = {};
  stateDir = defaultStateDir();
  hasBegun = false;

  constructor(
    private readonly options: PullOptions,
    private readonly secrets: Secrets,
  ) {}

  async attempt(): Promise<Ending> {
    const { keys = HOST_KEYS, timeout: seconds = FETCH_SECONDS, maxBytes: bytes = MOST_BYTES, signal } = this.options;
    const { project, host, signers, state_dir: stateDir, source } = readHostTrust(keys);
    this.known = { project, host };
    this.stateDir = stateDir ?? this.stateDir;
    const identities = await readIdentities(keys);
    this.secrets.add(identities);
    const from = this.options.source ?? source;
    if (from === undefined) throw keyError('Nothing says where the bundle is.', 'Name a URL or a path.');
    const place = locate(from, host);
    this.known = { ...this.known, source: shownPlace(place) };
    const { header, ciphertext } = verified(await fetchBundle(place, { bytes, seconds, signal }), signers);
    if (header.project !== project)
      throw new Refusal(
        'wrong_project',
        `The bundle is of the project ${JSON.stringify(header.project)}, and this host is enrolled in "${project}".`,
      );
    if (header.host !== host)
      throw new Refusal('wrong_host', `The bundle is for ${JSON.stringify(header.host)}, and this is ${host}.`);
    this.known = { ...this.known, bundle: { made: timeOf(header.serial) } };
    const memory = new Memory(this.stateDir, header, digestOf(ciphertext));
    memory.refuseIfOlder();
    const contents = deserialise(await decrypted(ciphertext, identities));
    const { who: by, commit } = contents.stamp;
    this.known = { ...this.known, bundle: { made: timeOf(header.serial), by, commit } };
    if (contents.stateDir !== undefined && resolve(contents.stateDir) !== resolve(this.stateDir)) {
      const message = `The inventory keeps this host's state in ${contents.stateDir}, and pulls keep it in ${this.stateDir}.`;
      throw new Refusal(
        'wrong_state_dir',
        message,
        `Set "state_dir" in ${join(keys, 'trust.json')}, as the role ordain_pull does.`,
      );
    }
    const run = await withBundledProject(contents, this.secrets, (site) => this.apply(site, contents, header, memory));
    const exit = exitCode({ format: REPORT_FORMAT, hosts: { [host]: run } });
    return { status: run.status, exit, problems: run.problems, run };
  }

  private async apply(project: Site, { stamp }: Contents, header: Header, memory: Memory): Promise<HostReport> {
    const { check, onProgress } = this.options;
    const { host: name } = header;
    const target = { name, channel: 'local', address: name, sshArgs: [], stateDir: this.stateDir };
    const site: Site = { ...project, target: (host) => (host === name ? target : outOfReach(host)) };
    const { budget, confirm, diffs, lockWait, signal, trace } = this.options;
    const options: RunOptions = {
      ...{ budget, confirm, diffs, lockWait, signal, trace, alone: true },
      onProgress: (event) => {
        this.hasBegun ||= event.type === 'phase' && event.phase === 'running';
        onProgress?.(event);
      },
    };
    const declarer = new Declarer(async () => new Unknown('a host that pulls cannot ask another'));
    const plain: Intent = { ...applying(declarer.declare, {}), why: 'pull' };
    const checkout = new BundledCheckout(stamp);
    let refusal: Refusal | undefined;
    // These are judged under the host's lock, so no other run can come between them and the change.
    const guarded: Intent = {
      ...plain,
      aim(host, progress) {
        memory.refuseIfOlder();
        refusal = supersession(host, header);
        if (refusal) throw new HostFailure('skipped', refusal.problems);
        if (!check) memory.remember();
        return plain.aim(host, progress);
      },
    };
    const plan = async (intent: Intent): Promise<HostReport> =>
      (await planLive(site, intent, options, checkout, () => ({}))).hosts[name] as HostReport;
    const run = check
      ? await plan(guarded)
      : ((await change(site, guarded, options, checkout)).hosts[name] as HostReport);
    if (!refusal) return run;
    // A bundle that agrees with the later push takes nothing back.
    const agreed = await plan(plain);
    if (agreed.status === 'unchanged') return agreed;
    throw refusal;
  }
}

function outOfReach(host: string): never {
  throw new InputError({ kind: 'unknown_host', message: `A host that pulls cannot reach ${host}.`, sources: [] });
}

/** Where a run on this machine keeps its state, as runtime/shell/store.sh has it. */
function defaultStateDir(): string {
  const { ORDAIN_STATE_DIR: given, XDG_STATE_HOME: home } = process.env;
  if (given) return resolve(given);
  return process.getuid?.() === 0 ? '/var/lib/ordain' : join(home || join(homedir(), '.local/state'), 'ordain');
}
