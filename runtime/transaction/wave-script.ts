import { entry } from '../../core/collections.ts';
import type { Contents } from '../../core/contents.ts';
import type { Body } from '../../core/definition.ts';
import type { Invocation } from '../../core/plan.ts';
import { quote, type Script } from '../../core/script.ts';
import { ABSENT, type Resource } from '../../core/state.ts';
import { RunFailure } from '../failure.ts';
import type { HostState } from '../observe/state.ts';
import { type HostScript, ShellWriter } from '../shell/scripts.ts';
import { isWatchField } from '../watches.ts';
import { callOf, contentParams, guarded, scriptOf, timeLimitOf } from './bodies.ts';
import { type Errand, errandOf } from './errands.ts';
import { journalPath, Staging } from './staging.ts';
import { scriptsOf, type Unit } from './waves.ts';

/** What the scripts of every wave of a transaction share. */
export interface WaveContext {
  readonly state: HostState;
  /** The transaction's name, and the random part of it. */
  readonly name: string;
  readonly token: string;
  readonly contents: Contents;
  /** The shell word for each content that is on the host, by digest. */
  readonly onHost: Map<string, string>;
}

interface Use {
  readonly forUndo?: boolean;
  /** For an inferred undo: the subject as the step will have left it. */
  readonly before?: Resource;
}

/** Undo files sort in the order in which they run: the last wave first. */
const LAST_WAVE = 999_999;

/** Writes one wave's shell: the saves, the runs, and the undo files for the journal. */
export class WaveScript {
  readonly staging = new Staging();
  /** What the controller runs: calls by their id, and undos by their name. */
  readonly errands = new Map<number, Errand>();
  readonly undoErrands: Record<string, Errand> = {};
  private readonly folders: string[] = [];
  private readonly saves = new ShellWriter();
  private readonly runs = new ShellWriter();
  private readonly undos = new Map<string, { script?: HostScript; command: string }[]>();
  private fileCount = 0;

  constructor(
    private readonly context: WaveContext,
    private readonly wave: number,
  ) {}

  /** Adds a call, and gives the names of its undos. With `afterWave`, they run after that wave's and not in their turn. */
  add(id: number, units: readonly Unit[], afterWave?: number): string[] {
    const invocations = units.map((unit) => unit.invocation);
    const { action } = invocations[0] as Invocation;
    const { save } = action.definition;
    const safety = save ? 'safe' : 'marked';
    return guarded(action, () => {
      if (save) {
        this.folders.push(`saved/${id}`);
        const script = this.hostScript(id, invocations, save);
        this.saves.script(script, `ordain_save ${id} ${timeLimitOf(script)}`);
      }
      const body = this.bodyOf(id, invocations, 'run');
      if ('call' in body) this.errands.set(id, body);
      else this.runs.script(body, `ordain_run ${id} ${timeLimitOf(body)} ${safety}`);
      const undos = this.undosOf(id, invocations);
      const place =
        afterWave === undefined
          ? `${LAST_WAVE - this.wave}a`
          : `${LAST_WAVE - afterWave}b${String(id).padStart(7, '0')}`;
      const named = undos.map((undo, index) => {
        const name = undos.length === 1 ? `${id}` : `${id}_${index}`;
        if ('call' in undo) {
          this.undoErrands[name] = undo;
          return { name, command: `ordain_undo_there ${name}` };
        }
        return { name, script: undo, command: `ordain_undo ${name} ${timeLimitOf(undo)} ${safety}` };
      });
      entry(this.undos, `undo.${place}.${this.wave}`, () => []).push(...named.toReversed());
      return [...named.map(({ name }) => name), ...this.addSettling(id, invocations, safety)];
    });
  }

  /**
   * A service that starts at boot reads whatever files a crash left. So the undo of a later restart is journalled
   * with the first of its stage's waves, and after a reboot it runs whether or not that restart began.
   */
  addForReboot(invocations: readonly Invocation[]): void {
    // They run in the order given, and a file's undos run backwards.
    for (const [index, invocation] of [...invocations.entries()].reverse()) {
      for (const [part, script] of guarded(invocation.action, () => this.undosOf(0, [invocation])).entries()) {
        if ('call' in script) continue;
        const command = `ordain_undo 0_${this.wave}x${index}x${part} ${timeLimitOf(script)} safe`;
        entry(this.undos, `undo.${LAST_WAVE - this.wave}c.${this.wave}`, () => []).push({ script, command });
      }
    }
  }

  /** The undo files, by name. */
  undoFiles(): [name: string, text: string][] {
    return [...this.undos].map(([name, undos]) => {
      const writer = new ShellWriter();
      for (const { script, command } of undos.toReversed()) {
        if (script) writer.script(script, command);
        else writer.line(command);
      }
      return [name, writer.toString()];
    });
  }

  toString(): string {
    const folders = `printf '%s\\n' ${this.folders.join(' ')} | (cd "$ordain_journal" && xargs mkdir)`;
    const prepare = this.folders.length > 0 ? `${folders} || ordain_fail "No space is left in $ordain_state."\n` : '';
    return `${prepare}${this.saves}ordain_arm ${this.wave}\n${this.runs}`;
  }

  private addSettling(id: number, invocations: readonly Invocation[], safety: string): string[] {
    const { settle } = (invocations[0] as Invocation).action.definition;
    if (!settle) return [];
    const script = this.hostScript(id, invocations, settle, { forUndo: true });
    const command = `ordain_undo ${id}_last ${timeLimitOf(script)} ${safety}`;
    entry(this.undos, `undo.${LAST_WAVE}c${LAST_WAVE - this.wave}.${this.wave}`, () => []).push({ script, command });
    return [`${id}_last`];
  }

  private undosOf(id: number, invocations: readonly Invocation[]): (HostScript | Errand)[] {
    const first = invocations[0] as Invocation;
    const { undo } = first.action.definition;
    if (first.undo === 'own' && undo) return [this.bodyOf(id, invocations, 'undo', { forUndo: true })];
    if (setsOnlyWatches(first, this.context.state) && !undo)
      return [this.bodyOf(id, invocations, 'run', { forUndo: true })];
    return invocations.toReversed().flatMap((done) => {
      const before = predictedAfter(done, this.context.state);
      const inverses = typeof done.undo === 'string' ? [] : done.undo.flatMap(scriptsOf);
      return inverses.map((inverse) => this.bodyOf(id, [inverse], 'run', { forUndo: true, before }));
    });
  }

  private bodyOf(
    id: number,
    invocations: readonly Invocation[],
    body: Errand['body'],
    options: Use = {},
  ): HostScript | Errand {
    const first = invocations[0] as Invocation;
    return (
      errandOf(first, body, this.context.state, options.before) ??
      this.hostScript(id, invocations, first.action.definition[body] ?? '', options)
    );
  }

  private hostScript(id: number, invocations: readonly Invocation[], body: Body, options: Use = {}): HostScript {
    const { state, token } = this.context;
    const first = invocations[0] as Invocation;
    const calls = invocations.map((invocation) => callOf(invocation, state, options.before));
    const { files = {}, ...script }: Script = scriptOf(
      first.action,
      body,
      calls,
      invocations.map(({ subject }) => subject.key),
    );
    const paths: Record<string, string> = {};
    for (const [name, data] of Object.entries(files)) {
      // A rollback starts by clearing what is staged, to make room.
      paths[name] = journalPath(`${options.forUndo ? 'saved' : 'staged'}/file.${this.wave}.${this.fileCount++}`);
      this.staging.add(paths[name], typeof data === 'string' ? data : { bytes: data });
    }
    for (const [param, field] of invocations.length === 1 ? contentParams(first.action, state.systems) : []) {
      const digest = first.args[param];
      if (typeof digest !== 'string') continue;
      paths[`${param}_file`] = options.before ? journalPath(`saved/${id}/${quote(field)}`) : this.pathOf(digest, first);
    }
    return { ...script, env: { ...script.env, ORDAIN_STEP: `${token}-${id}` }, paths };
  }

  private pathOf(digest: string, { subject }: Invocation): string {
    return entry(this.context.onHost, digest, () => {
      const content = this.context.contents.get(digest);
      if (!content) {
        throw new RunFailure({
          kind: 'content_missing',
          message: `The content for ${subject.key} is neither here nor on the host.`,
        });
      }
      const path = journalPath(`staged/${digest}`);
      this.staging.add(path, content, digest);
      return path;
    });
  }
}

/** A restart or a reload: all it does is act on what it watches. */
export function setsOnlyWatches({ post }: Invocation, state: HostState): boolean {
  const changed = post.flatMap((clause) => {
    const watches = Object.keys(clause.fields).filter((field) => isWatchField(state.systems, clause.system, field));
    return [...watches.map(() => true), ...(state.unmet(clause) ?? ['exists']).map((field) => watches.includes(field))];
  });
  return changed.length > 0 && changed.every(Boolean);
}

function predictedAfter({ subject, post }: Invocation, state: HostState): Resource {
  const own = post.find((clause) => clause.system === subject.system && clause.key === subject.key)?.fields;
  return own?.exists === false ? ABSENT : { ...state.resource(subject), ...own, exists: true };
}
