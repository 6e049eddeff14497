import { isObject } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { indexesOf, type Line } from '../shared/edits/document.ts';
import { type Editor, likenessOf, type Part } from '../shared/edits/editor.ts';
import { textIn } from '../shared/edits/goals.ts';
import { anchoredPlace } from '../shared/edits/placement.ts';
import { type Spans, spanning } from '../shared/edits/spans.ts';
import { wordsOf } from '../shared/output.ts';

const MARKER = /^#(?:Ordain|Ansible): (.*)$/s;
const SCHEDULE = String.raw`^(#?)\s*(@\w+|[\d*]\S*(?:\s+\S+){4})\s+`;
const USERS_JOB = new RegExp(String.raw`${SCHEDULE}()(\S.*)$`, 's');
const SYSTEM_JOB = new RegExp(String.raw`${SCHEDULE}(\S+)\s+(\S.*)$`, 's');
const ASSIGNMENT = /^\s*([A-Za-z_]\w*)\s*=(.*)$/s;

/** What follows the table in the key: a job's name, or a variable's with "=". */
const nameOf = ({ key, inputs }: Part): string => key.slice(textIn(inputs.path ?? inputs.user).length + 1);
const markedAs = (text = ''): string | undefined => MARKER.exec(text)?.[1]?.trim();

/** A file of the system has a column for the user. */
function jobIn(line: Line | undefined, { inputs }: Part): Fields | undefined {
  const [, comment, schedule, user, job] = (inputs.path ? SYSTEM_JOB : USERS_JOB).exec(line?.text ?? '') ?? [];
  if (job === undefined) return undefined;
  const times = wordsOf(schedule).join(' ');
  return { schedule: times, job: job.trimEnd(), disabled: comment === '#', ...(user && { runs_as: user }) };
}

/** Active jobs that are the same as the part's, and that no marker gives a name. */
function unmarked(lines: readonly Line[], part: Part): number[] {
  const like = isObject(part.inputs.alike) && !part.inputs.memory ? part.inputs.alike : likenessOf(part);
  if (typeof like?.job !== 'string') return [];
  return indexesOf(lines, (line, index) => {
    const job = line.text.includes(textIn(like.job)) ? jobIn(line, part) : undefined;
    const isSame = job && ['schedule', 'job', 'runs_as'].every((field) => job[field] === like[field]);
    return isSame === true && !job?.disabled && markedAs(lines[index - 1]?.text) === undefined;
  });
}

function markersOf(lines: readonly Line[], part: Part): number[] {
  const name = nameOf(part);
  return indexesOf(lines, ({ text }) => markedAs(text) === name);
}

const jobs: Spans = {
  find(lines, part) {
    const markers = markersOf(lines, part);
    const own = markers.map((marker) => marker + 1).filter((index) => jobIn(lines[index], part));
    const alike = part.aim === null || markers.length === 0 ? unmarked(lines, part) : [];
    const all = [...own, ...(part.aim === null ? alike : alike.slice(0, 1))];
    const job = jobIn(lines[all[0] ?? -1], part);
    return { selected: [...markers, ...all].sort((a, b) => a - b), fields: job && { ...job, marked: own.length > 0 } };
  },

  rewrite([first = ''], { schedule, runs_as, job, disabled, marked }, part) {
    const text = (disabled ? '#' : '') + [schedule, runs_as, job].filter(Boolean).join(' ');
    if (marked === false) return [null, text];
    return [markedAs(first) === undefined ? `#Ordain: ${nameOf(part)}` : first, text];
  },

  // Never between another job and its marker.
  settle: (lines, _, place) =>
    markedAs(lines[place - 1]?.text) === undefined ? place : Math.min(place + 1, lines.length),

  objection(lines, part) {
    const markers = markersOf(lines, part).map((index) => index + 1);
    if (part.aim === null || part.inputs.memory || markers.length < 2) return undefined;
    return `lines ${markers.join(' and ')} give that name to several jobs; rename or remove all but one`;
  },
};

const variables: Spans = {
  find(lines, part) {
    const name = nameOf(part);
    const selected = indexesOf(lines, ({ text }) => `${ASSIGNMENT.exec(text)?.[1]}=` === name);
    const value = ASSIGNMENT.exec(lines[selected.at(-1) ?? -1]?.text ?? '')?.[2]?.trim();
    return { selected, fields: value === undefined ? undefined : { value: value.replace(/^(["'])(.*)\1$/s, '$2') } };
  },

  rewrite(old, { value }, part) {
    const text = textIn(value);
    const quote = text.includes('"') ? "'" : '"';
    return [...old.slice(0, -1), nameOf(part) + (/^[^\s"']+$/.test(text) ? text : quote + text + quote)];
  },

  // A variable holds only for the jobs below it.
  insert(lines, fields, part) {
    const { before, after } = part.inputs;
    const place = (before ?? after) === undefined ? 0 : (anchoredPlace(lines, part.inputs) ?? 0);
    const at = markedAs(lines[place - 1]?.text) === undefined ? place : place - 1;
    return { at, texts: variables.rewrite([], fields, part) };
  },

  settle: jobs.settle,
};

export const editor: Editor = spanning((part) => (part.key.endsWith('=') ? variables : jobs));
