import { entry } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Invocation, Step } from '../../core/plan.ts';
import { ABSENT, type Address, type Clause, formatAddress, Unknown } from '../../core/state.ts';
import type { Connection } from '../connection.ts';
import { lastLines, RunFailure } from '../failure.ts';
import { OBSERVING_LIMIT } from '../observe/state.ts';
import type { StepReport } from '../report.ts';
import { packSealed } from '../sealed.ts';
import { type Section, textOf } from '../shell/sections.ts';
import type { Watch } from '../watches.ts';
import { type Errand, runErrand } from './errands.ts';
import { asPlanned, isForestalled } from './in-passing.ts';
import { Memory } from './memory.ts';
import { byLines, describeStatus, type Remarks } from './output.ts';
import type { CallRecord, Found, WaveRecord, Write } from './records.ts';
import { journalPath, slices } from './staging.ts';
import { setsOnlyWatches, type WaveContext, WaveScript } from './wave-script.ts';
import { type Unit, wavesOf } from './waves.ts';

/** The steps of one stage, with what running them needs to know. */
interface Work {
  readonly steps: readonly Step[];
  readonly reportOf: (step: Step) => StepReport;
  readonly sourcesOf: (step: Step) => Problem['sources'];
  readonly watches: readonly Watch[];
  /** Observed again with the last wave. */
  readonly goals: readonly Address[];
}

interface Call {
  readonly record: CallRecord;
  readonly units: readonly Unit[];
}

/** Runs waves inside an open journal, and holds each result against the postconditions. */
export class Runner {
  readonly waves: WaveRecord[] = [];
  readonly writes: Write[] = [];
  /** By the id in the report. */
  readonly outcomes = new Map<number, 'done' | 'failed'>();
  /** The end of what each printed, likewise. */
  readonly outputs = new Map<number, string>();
  /** The addresses that a step of the last stage found switched on already. */
  readonly forestalled = new Set<string>();
  private readonly firstWritten = new Map<string, number>();
  private readonly memory: Memory;
  private callCount = 0;

  constructor(
    private readonly host: Connection,
    private readonly context: WaveContext,
    private readonly remarks: Remarks,
    readonly found: readonly Found[],
  ) {
    this.memory = new Memory(host.ledger, host.state);
  }

  async run(work: Work): Promise<void> {
    const waves = wavesOf(work.steps);
    this.forestalled.clear();
    await this.host.state.observe(this.touchedBy(waves[0] ?? []));
    const restarts = waves
      .slice(1)
      .flat(2)
      .map((unit) => unit.invocation)
      .filter((invocation) => !invocation.action.definition.save && setsOnlyWatches(invocation, this.host.state));
    for (const [index, wave] of waves.entries()) {
      const next = waves[index + 1];
      await this.runWave(work, wave, next ? this.touchedBy(next) : work.goals, index === 0 ? restarts : []);
    }
  }

  private async runWave(
    work: Work,
    wave: readonly Unit[][],
    alsoObserve: readonly Address[],
    restarts: readonly Invocation[],
  ): Promise<void> {
    const { session, state, site } = this.host;
    const number = this.waves.length + 1;
    const script = new WaveScript(this.context, number);
    const calls = new Map(
      wave.map((units) => this.addCall(script, units, work)).map((call) => [`${call.record.id}`, call]),
    );
    const record = {
      calls: [...calls.values()].map((call) => call.record),
      ...(number === 1 && { found: this.found }),
      ...(Object.keys(script.undoErrands).length > 0 && { errands: script.undoErrands }),
    };
    this.waves.push(record);
    script.addForReboot(restarts);

    script.staging.add(journalPath(`wave.${number}`), { bytes: packSealed(record, site.secrets, this.context.token) });
    for (const [name, text] of script.undoFiles()) {
      session.trace(`# ${name}\n${text}`);
      script.staging.add(journalPath(name), text);
    }
    const staged = await script.staging.send(session);
    const touched = [...this.touchedBy(wave), ...alsoObserve];
    const observation = state.observation(script.errands.size > 0 ? [] : touched);
    const text = `${script}ordain_say observing\n${observation.text}`;
    // From a file, which the shell reads as it goes: each fork would copy a large script held in memory.
    await session.upload('"$ordain_scratch"/wave', slices(Buffer.from(text)));
    session.trace(`# wave\n${text}`);

    const sections = await session.job(`${staged}\n. "$ordain_scratch"/wave`, {
      limit: OBSERVING_LIMIT,
      limitAfter: 'observing',
      conceal: observation.conceal,
      onSection: (section) => this.onSection(section, calls, work),
    });
    this.takeOutput(sections, calls, work);
    throwIfFaulty(sections, this.host);
    await observation.absorb(sections);
    for (const [id, errand] of script.errands) await this.runOnController(`${id}`, errand, calls, work);
    if (script.errands.size > 0) await state.refresh(touched);
    for (const call of calls.values()) this.verify(call, work, number);
  }

  /** The host's journal hears first that it starts, and its end is told as a host would tell it. */
  private async runOnController(
    id: string,
    errand: Errand,
    calls: ReadonlyMap<string, Call>,
    work: Work,
  ): Promise<void> {
    const { host } = this;
    const onSection = (section: Section): void => this.onSection(section, calls, work);
    throwIfFaulty(await host.session.job(`ordain_start ${id} marked`, { onSection }), host);
    const { status, said } = await runErrand(errand, host.state.systems);
    const ran = { tag: 'ran', words: [id, status], data: Buffer.from(said) };
    onSection(ran);
    this.takeOutput([ran], calls, work);
  }

  private addCall(script: WaveScript, units: readonly Unit[], work: Work): Call {
    const { state } = this.host;
    const { invocation } = units[0] as Unit;
    const id = ++this.callCount;
    const watching = setsOnlyWatches(invocation, state);
    const touch = (address: Address, writes: readonly string[]): CallRecord['touches'] => {
      const resource = state.resource(address);
      return resource ? [{ ...state.interestIn(address), resource, writes }] : [];
    };
    const touches = units.flatMap((unit) => [
      ...unit.promises.flatMap((clause) => touch(clause, Object.keys(clause.fields))),
      ...this.wholesOf(unit).flatMap((whole) =>
        touch(whole, state.systems.get(unit.invocation.subject.system)?.definition.part_of?.fields ?? []),
      ),
    ]);
    for (const unit of units) this.memory.ask(unit.invocation);
    const afterWave = watching ? this.firstWatchedWave(invocation.subject, work.watches) : undefined;
    // Its undo waits for that wave's, and so must the undo of what watches it in turn.
    if (afterWave !== undefined) {
      const address = formatAddress(invocation.subject);
      this.firstWritten.set(address, Math.min(afterWave, this.firstWritten.get(address) ?? afterWave));
    }
    const record = {
      id,
      action: invocation.action.id,
      steps: units.map((unit) => work.reportOf(unit.step).id),
      undos: script.add(id, units, afterWave),
      observable: !watching && !invocation.action.definition.save,
      disturbs: invocation.action.disturbs,
      touches,
    };
    return { record, units };
  }

  /** A restart is undone by restarting once its files are back, which is after the first of their waves is undone. */
  private firstWatchedWave(watcher: Address, watches: readonly Watch[]): number | undefined {
    const waves = watches
      .filter(({ goal }) => formatAddress(goal) === formatAddress(watcher))
      .flatMap(({ watched }) => watched.flatMap((address) => this.firstWritten.get(formatAddress(address)) ?? []));
    return waves.length > 0 ? waves.reduce((a, b) => Math.min(a, b)) : undefined;
  }

  private wholesOf({ promises }: Unit): Address[] {
    return promises.flatMap((clause) => this.host.state.wholeOf(clause) ?? []);
  }

  private touchedBy(wave: readonly Unit[][]): Address[] {
    return wave.flat().flatMap((unit) => [unit.invocation.subject, ...unit.promises, ...this.wholesOf(unit)]);
  }

  private onSection({ tag, words: [id = '', status] }: Section, calls: ReadonlyMap<string, Call>, work: Work): void {
    const { host } = this;
    const units = calls.get(id)?.units;
    const concernsCall = tag === 'starting' || tag === 'ran' || (tag === 'saved' && status !== '0');
    if (!units || !concernsCall) return;
    const state = tag === 'starting' ? 'started' : status === '0' ? 'done' : 'failed';
    for (const unit of units) {
      if (state === 'done' && !unit.last) continue;
      const step = work.reportOf(unit.step);
      if (state !== 'started') this.outcomes.set(step.id, state);
      host.emit({ type: 'step', step, state });
    }
    if (state !== 'started') return;
    const step = work.reportOf((units[0] as Unit).step);
    host.session.follow(
      `run-${id}`,
      byLines((text) => host.emit({ type: 'output', step, text: host.site.secrets.mask(text) })),
    );
  }

  /** Throws for a call that failed. */
  private takeOutput(sections: readonly Section[], calls: ReadonlyMap<string, Call>, work: Work): void {
    for (const { tag, words, data } of sections) {
      const call = tag === 'ran' || tag === 'saved' ? calls.get(words[0] ?? '') : undefined;
      if (!call) continue;
      const output = this.remarks.take(data.toString());
      for (const id of tag === 'ran' && output ? call.record.steps : [])
        this.outputs.set(id, `${this.outputs.get(id) ?? ''}${output}`);
      if (words[1] === '0') continue;
      const what = tag === 'saved' ? 'could not save what its undo needs: that ' : '';
      throw this.failure(call.units, work, 'step_failed', `${what}${describeStatus(words[1])}`, lastLines(output));
    }
  }

  private verify({ record, units }: Call, work: Work, wave: number): void {
    const { state } = this.host;
    const befores = new Map(record.touches.map((found) => [formatAddress(found), found.resource]));
    for (const unit of units) {
      const broken = unit.promises.flatMap((clause) => this.brokenPromises(clause));
      if (broken.length > 0) {
        const step = work.reportOf(unit.step);
        this.outcomes.set(step.id, 'failed');
        this.host.emit({ type: 'step', step, state: 'failed' });
        throw this.failure([unit], work, 'postcondition', 'ran, but did not do what its contract says', broken);
      }
      for (const clause of unit.invocation.post) {
        const before = befores.get(formatAddress(clause));
        const salvage = unit.invocation.action.definition.save ? `saved/${record.id}` : undefined;
        const saved = units.length === 1 ? salvage : undefined;
        const { system, key, inputs } = state.interestIn(clause);
        const after = state.resource(clause) ?? ABSENT;
        const { step, invocation } = unit;
        const remembered = this.memory.of(clause);
        const fields = Object.keys(clause.fields);
        if (before && isForestalled(before, clause, invocation)) this.forestalled.add(formatAddress(clause));
        if (before)
          this.writes.push({
            transaction: this.context.name,
            system,
            key,
            inputs,
            step,
            invocation,
            fields,
            before: asPlanned(before, clause, invocation),
            after,
            saved,
            salvage,
            remembered,
          });
      }
    }
    for (const address of befores.keys()) entry(this.firstWritten, address, () => wave);
  }

  private brokenPromises(clause: Clause): string[] {
    const { state } = this.host;
    const seen = state.get(clause.system, clause.key);
    if (seen instanceof Unknown)
      return seen.cause === 'needs' ? [] : [`${formatAddress(clause)} is unknown: ${seen.reason}`];
    const fields = state.systems.get(clause.system)?.fields;
    const unmet = (state.unmet(clause) ?? []).filter(
      (name) => !fields?.get(name)?.watch && !fields?.get(name)?.volatile,
    );
    const show = (name: string): string =>
      `${name} is ${JSON.stringify(seen?.[name] ?? null)}, not ${JSON.stringify(clause.fields[name])}`;
    return (unmet.includes('exists') ? ['exists'] : unmet).map((name) => `${formatAddress(clause)}: ${show(name)}`);
  }

  private failure(
    units: readonly Unit[],
    work: Work,
    kind: string,
    what: string,
    details: readonly string[],
  ): RunFailure {
    const reports = units.map((unit) => work.reportOf(unit.step));
    const shown = reports
      .slice(0, 5)
      .map((report) => report.address)
      .join(', ');
    const ids = reports.length === 1 ? `Step ${reports[0]?.id}` : `The call for ${reports.length} steps`;
    const message = `${ids}, ${units[0]?.invocation.action.id} on ${shown}${reports.length > 5 ? ' and more' : ''}, ${what}.`;
    return new RunFailure([
      { kind, message, details, sources: units.slice(0, 5).flatMap((unit) => work.sourcesOf(unit.step)) },
    ]);
  }
}

/** For a job that ended early with no step to blame. */
export function throwIfFaulty(sections: readonly Section[], host: Connection): void {
  const end = sections.at(-1);
  if (end?.words[0] === '0') return;
  if (host.options.signal?.aborted) throw interruption();
  const said = lastLines(textOf(sections, 'fault') ?? `${end?.data}`);
  throw new RunFailure({
    kind: 'journal_failed',
    message: said.at(-1) ?? 'The shell on the host ended early.',
    details: said.slice(0, -1),
  });
}

export function interruption(): RunFailure {
  return new RunFailure({ kind: 'interrupted', message: 'The run was interrupted.' });
}
