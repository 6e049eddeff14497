import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { digestOf } from '../core/contents.ts';
import type { Json } from '../core/json.ts';
import type { Step } from '../core/plan.ts';
import { quote } from '../core/script.ts';
import { formatAddress } from '../core/state.ts';
import type { Diffs } from './describe.ts';
import type { Host } from './intent.ts';
import type { StepReport } from './report.ts';
import { ShellWriter } from './shell/scripts.ts';
import type { Session } from './shell/session.ts';
import { planOf, type Stage } from './stages.ts';
import { callOf } from './transaction/bodies.ts';
import { sizeOf } from './transaction/staging.ts';

const LARGEST = 256 << 10;
const MOST = 300;
const SECRET = { hidden: 'it holds a secret' };

/** One side of a diff: its bytes, the number of the read that will bring them, or why there are none. */
type Side = Uint8Array | number | { readonly hidden: string };

/** Reads what the steps of a stage replace, in one round trip, and compares it with what they write. */
export async function diffsOf(host: Host, stage: Stage, session?: Session): Promise<Diffs> {
  const { steps, forecast } = planOf(stage);
  const reader = new SideReader(host, stage);
  const pairs = new Map<Step, readonly [Side, Side]>();
  for (const step of [...steps, ...forecast]) {
    const pair = reader.sidesOf(step, pairs.size < MOST);
    if (pair) pairs.set(step, pair);
  }
  if (pairs.size === 0) return new Map();
  const [{ structuredPatch }, sections] = await Promise.all([
    import('diff'),
    session && reader.count > 0 ? session.job(`${reader.writer}`, { conceal: () => true }) : [],
  ]);
  const read = new Map(sections.filter(({ tag }) => tag === 'out').map(({ words, data }) => [Number(words[0]), data]));
  const textOf = (side: Side): string | { hidden: string } => {
    const bytes = typeof side === 'number' ? read.get(side) : side;
    if (!(bytes instanceof Uint8Array)) return bytes ?? { hidden: 'the old content is not at hand' };
    if (bytes.length > LARGEST) return { hidden: 'it is too large to show' };
    if (typeof side === 'number' && digestOf(bytes) !== reader.digests[side]) return { hidden: 'it could not be read' };
    if (!isUtf8(bytes) || bytes.includes(0)) return { hidden: 'it is not text' };
    const text = Buffer.from(bytes).toString();
    return host.site.secrets.has(text) ? SECRET : text;
  };
  const diffOf = (sides: readonly Side[]): StepReport['diff'] => {
    const [before = '', after = ''] = sides.map(textOf);
    if (typeof after !== 'string') return after;
    if (typeof before !== 'string') return before;
    const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: 2000 });
    if (!patch) return { hidden: 'too much of it changes to show' };
    const lines = patch.hunks.flatMap((h) => [
      `@@ -${h.oldStart},${h.oldLines} +${h.newStart},${h.newLines} @@`,
      ...h.lines,
    ]);
    return lines.length > 0 ? { hunks: `${lines.join('\n')}\n` } : undefined;
  };
  return new Map([...pairs].map(([step, sides]) => [step, diffOf(sides)]));
}

class SideReader {
  readonly writer = new ShellWriter();
  readonly digests: string[] = [];
  private readonly written = new Map<string, Json | undefined>();

  constructor(
    private readonly host: Host,
    private readonly stage: Stage,
  ) {}

  get count(): number {
    return this.digests.length;
  }

  sidesOf(step: Step, wanted: boolean): readonly [Side, Side] | undefined {
    const { state, site } = this.host;
    const { subject, action } = step;
    const system = state.systems.get(subject.system);
    const post = step.post.find((clause) => formatAddress(clause) === formatAddress(subject))?.fields ?? {};
    const field = [...(system?.fields.values() ?? [])].find(
      ({ name, content }) => content && (name in post || post.exists === false),
    );
    const from = this.written.has(formatAddress(subject))
      ? this.written.get(formatAddress(subject))
      : state.resource(subject)?.[field?.name ?? ''];
    const to = post[field?.name ?? ''];
    if (field) this.written.set(formatAddress(subject), to);
    if (!action.definition.preview && (from ?? null) === (to ?? null)) return undefined;
    if (site.secrets.has([step.args, from ?? null])) return [SECRET, SECRET];
    if (!wanted) return [new Uint8Array(), { hidden: `only the first ${MOST} diffs are shown` }];
    if (action.definition.preview) return this.preview(step);
    const script = system?.definition.content;
    const old = typeof from === 'string' && script ? this.read(from, script, subject.key) : this.content(from);
    return [old, this.content(to)];
  }

  private preview(step: Step): readonly [Side, Side] | undefined {
    try {
      const { before = '', after = '' } = step.action.definition.preview?.(callOf(step, this.host.state)) ?? {};
      return [Buffer.from(before), Buffer.from(after)];
    } catch {
      // It may depend on an earlier step. The step itself will say what is wrong, if anything still is.
      return undefined;
    }
  }

  private content(digest: Json | undefined): Side {
    if (typeof digest !== 'string') return new Uint8Array();
    const content = this.host.site.contents.get(digest);
    if (content && sizeOf(content) > LARGEST) return { hidden: 'it is too large to show' };
    if (content) return 'bytes' in content ? content.bytes : readFileSync(content.path);
    const path = this.stage.aim.contents?.get(digest) ?? `contents/${digest}`;
    return this.read(digest, 'cat "$ORDAIN_STATE/$1"', path);
  }

  private read(digest: string, script: string, key: string): number {
    const text = `(eval ${quote(script)}) | head -c ${LARGEST + 1}`;
    this.writer.script({ text, args: [key] }, `ordain_look ${this.count}`);
    return this.digests.push(digest) - 1;
  }
}
