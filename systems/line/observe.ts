import { groupBy } from '../../core/collections.ts';
import { digestOf } from '../../core/contents.ts';
import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { messageOf } from '../../core/diagnostics.ts';
import { Unknown } from '../../core/state.ts';
import { isCanonical } from '../file/path.ts';
import { decoded, newBoundary, readRecords } from '../file/records.ts';
import { reading } from '../file/scripts.ts';
import { type Document, readDocument } from './document.ts';
import { applyEdits, type Edit } from './edit.ts';
import { memoryIn } from './memory.ts';
import observeText from './observe.sh';
import { withTimeLimit } from './pattern.ts';
import { select, selectedText, selectorOf } from './selector.ts';

const MEBIBYTES = 8;
const LIMIT = MEBIBYTES * 2 ** 20;

/** The `$detail` of every line of a file that exists. */
export interface Snapshot {
  readonly document: Document;
  readonly digest: string;
}

interface Reading {
  bytes?: string;
  refusal?: string;
  /** The path that keeps this user from editing it. */
  closed?: string;
}

interface Subject extends Edit {
  readonly key: string;
  readonly declared: boolean;
}

export const observe: Observer = {
  script(request) {
    const args = [...subjectsByFile(request).keys()].filter(isCanonical);
    return { text: reading(observeText), args, env: { boundary: newBoundary(), limit: String(LIMIT + 1) } };
  },

  *parse(output, request) {
    const readings = readingsIn(output);
    for (const [path, subjects] of subjectsByFile(request)) {
      try {
        yield* withTimeLimit(() => describe(path, readings.get(path) ?? {}, subjects));
      } catch (error) {
        for (const { key } of subjects) yield [key, new Unknown(messageOf(error))];
      }
    }
  },
};

function subjectsByFile(request: ObserveRequest): Map<string, Subject[]> {
  const subjects = request.keys.map((key) => {
    const [inputs, wanted] = [request.inputs(key), request.wanted(key)];
    const text = typeof wanted?.line === 'string' ? wanted.line : undefined;
    const declared = text !== undefined || wanted?.exists === false;
    return { key, inputs, text, declared, selector: selectorOf(key, inputs) };
  });
  return groupBy(subjects, ({ selector }) => selector.path);
}

function readingsIn(output: Buffer): Map<string, Reading> {
  const readings = new Map<string, Reading>();
  for (const [kind, file = '', value = ''] of readRecords(output)) {
    const reading = readings.get(decoded(file)) ?? {};
    if (kind === 'bytes') reading.bytes = value;
    else if (kind === 'closed') reading.closed = decoded(value);
    else if (kind === 'refused') reading.refusal = decoded(value);
    else if (kind === 'failed') reading.refusal ??= `${decoded(file)} could not be examined`;
    readings.set(decoded(file), reading);
  }
  return readings;
}

function snapshotOf(path: string, { bytes, refusal }: Reading): Snapshot | undefined {
  if (!isCanonical(path)) throw new Error('its key does not start with an absolute path');
  if (refusal !== undefined) throw new Error(refusal);
  if (bytes === undefined) return undefined;
  if (bytes.length > LIMIT) throw new Error(`${path} is larger than ${MEBIBYTES} MiB, the limit for editing lines`);
  if (bytes.includes('\0')) throw new Error(`${path} holds NUL bytes: it is binary or UTF-16, not plain text`);
  // Such a file would count as one line, and be replaced whole.
  if (/\r./s.test(bytes) && !bytes.includes('\n')) throw new Error(`${path} ends its lines with CR alone`);
  return { document: readDocument(bytes), digest: digestOf(Buffer.from(bytes, 'latin1')) };
}

function describe(path: string, reading: Reading, subjects: readonly Subject[]): [string, Observed | Unknown][] {
  const $detail = snapshotOf(path, reading);
  const lines = $detail?.document.lines ?? [];
  const texts = new Map(subjects.map((subject) => [subject, selectedText(lines, subject.selector)]));
  const unmet = subjects.filter((subject) => subject.declared && texts.get(subject) !== subject.text);
  const obstacles = obstaclesTo(unmet, subjects, $detail?.document, reading);
  return subjects.map((subject) => {
    const [line, obstacle] = [texts.get(subject), obstacles.get(subject)];
    if (obstacle !== undefined) return [subject.key, new Unknown(obstacle)];
    return [subject.key, line === undefined ? { exists: false, $detail } : { exists: true, line, $detail }];
  });
}

/** Tries the edits here, so that goals that would undo each other on every run are refused before any. */
function obstaclesTo(
  unmet: readonly Subject[],
  all: readonly Subject[],
  document: Document | undefined,
  { closed }: Reading,
): Map<Subject, string> {
  if (closed !== undefined)
    return new Map(unmet.map((edit) => [edit, `this user may not change ${closed}; run with -b`]));
  const obstacles = new Map<Subject, string>();
  const lines = document?.lines ?? [];
  const restoring = unmet.filter(({ inputs }) => memoryIn(inputs));
  for (const edit of restoring.filter(({ text }) => text === undefined)) {
    if (select(lines, edit.selector).length > 1) obstacles.set(edit, 'other such lines were added, and not by Ordain');
  }
  const edits = unmet.filter((edit) => !obstacles.has(edit));
  if (edits.length === 0) return obstacles;
  const fails = (goal: Subject, result: Document | undefined): boolean =>
    selectedText(result?.lines ?? [], goal.selector) !== goal.text;
  const result = applyEdits(document, edits);
  for (const goal of all.filter((subject) => subject.declared && !obstacles.has(subject) && fails(subject, result))) {
    const own = edits.includes(goal) ? [goal] : [];
    const rival = edits.find((edit) => edit !== goal && fails(goal, applyEdits(document, [...own, edit])));
    const [refused, other] = rival && !restoring.includes(goal) ? [rival, goal] : [goal, rival];
    const name = other ? `line:${other.key}` : 'another line of the file';
    obstacles.set(
      refused,
      `it and ${name} would undo each other; give them one \`match\`, or patterns that do not overlap`,
    );
  }
  return obstacles;
}
