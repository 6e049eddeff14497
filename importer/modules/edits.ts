import { escapeRegExp } from '../../project/jinja/python/text.ts';
import type { Value } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { isTemplated, literalFlag, literalText, loneExpression, operand } from '../jinja.ts';
import type { Fields } from '../model.ts';
import { attributesAt, isGiven, pathOf, validationOf } from './attributes.ts';

/** The name of a part is only a label. */
export function labelOf({ task }: Call): string {
  return task.name
    .replace(/\{\{\s*|\s*\}\}|\{[%#].*[%#]\}/g, '')
    .replace(/\s+/g, ' ')
    .replace(/\.$/, '');
}

/** The file's own attributes are a goal of their own, which also makes the file. */
function wholeFile(call: Call, path: string, createsByDefault = false): Fields {
  const attributes = attributesAt(call, path);
  // The planner does not know that an earlier edit makes the file.
  const isMade = call.frame.play.goals.some(({ fields }) => fields.path === path && fields.create === true);
  const create = call.flag('create') ?? (createsByDefault || isMade);
  call.ignore('follow');
  if (isGiven(attributes)) call.goal('file', path, { ...(create === true && { type: 'file' }), ...attributes });
  return create === false || (create === true && isGiven(attributes)) ? {} : { create };
}

/** Taking a part out still gives the file its attributes. */
function remove(call: Call, system: string, fields: Fields & { readonly path: string }): void {
  call.goal(system, labelOf(call), { ...fields, exists: false });
  const attributes = attributesAt(call, fields.path);
  if (isGiven(attributes)) call.goal('file', fields.path, attributes);
}

function anchorsOf(call: Call): Fields {
  const anchor = (name: string): Value | undefined => {
    const given = call.text(name);
    if (loneExpression(given) !== undefined)
      return call.derived(name, (each) => `omit if ${each} == 'EOF' else ${each}`);
    return given === 'EOF' ? undefined : given;
  };
  const [before, after] = [anchor('insertbefore'), anchor('insertafter')];
  const isFirst = literalFlag(call.get('firstmatch') ?? false);
  // It would also replace the first of the lines that match.
  if (isFirst === undefined || call.get('regexp|regex|search_string') !== undefined) call.only('firstmatch', false);
  if (after === 'BOF' || before === 'BOF') return { before: 'BOF' };
  const isUsual = (isFirst ? after : before) === undefined;
  return { before, after, pick: isUsual ? undefined : isFirst ? 'first' : 'last' };
}

function lineinfile(call: Call): void {
  const path = pathOf(call, 'path|dest|destfile|name');
  const search = call.get('search_string');
  const escaped = isTemplated(search)
    ? call.derived('search_string', (given) => `${given} | regex_escape`)
    : search && escapeRegExp(String(search));
  const pattern = call.text('regexp|regex');
  // The inventory may well give a number, such as a port.
  const mayBeNumber = call.knownValues(loneExpression(pattern) ?? '')?.every((each) => typeof each === 'number');
  const match = mayBeNumber ? call.printed('regexp|regex') : (pattern ?? escaped);
  const line = call.printed('line|value');
  if (literalFlag(call.get('backrefs')) && /\\[\dg]/.test(String(line))) {
    throw new Unconvertible('Its line is made of parts of the old one.', 'Declare the whole "line" that you want.');
  }
  if (literalText(line)?.trimEnd().includes('\n'))
    throw new Unconvertible('Its line is several lines.', 'Declare them as a "block".');
  call.only('backrefs', false);
  call.ignore('create|insertbefore|insertafter|firstmatch|owner|group|mode|backup');
  const common = { path, match, ...validationOf(call) };
  call.choose('state', 'present', {
    present: () => call.goal('line', labelOf(call), { ...common, line, ...anchorsOf(call), ...wholeFile(call, path) }),
    absent: () => remove(call, 'line', { ...common, ...(match === undefined && { line }) }),
  });
}

function blockinfile(call: Call): void {
  const path = pathOf(call, 'path|dest|destfile|name');
  const block = call.text('block|content') ?? '';
  const markers = {
    marker: call.text('marker') ?? '# {mark} ANSIBLE MANAGED BLOCK',
    marker_begin: call.text('marker_begin'),
    marker_end: call.text('marker_end'),
  };
  const spacing = { prepend_newline: call.flag('prepend_newline'), append_newline: call.flag('append_newline') };
  call.ignore('create|insertbefore|insertafter|owner|group|mode|backup');
  const common = { path, ...markers, ...validationOf(call) };
  const absent = (): void => remove(call, 'block', common);
  const written = (): void =>
    call.goal('block', labelOf(call), { ...common, block, ...spacing, ...anchorsOf(call), ...wholeFile(call, path) });
  // Ansible takes an empty block away, markers and all.
  const present = (): void => {
    const given = loneExpression(block);
    if (given === undefined) (block === '' ? absent : written)();
    else {
      call.under(`${operand(given)} | length > 0`, written);
      call.under(`${operand(given)} | length == 0`, absent);
    }
  };
  call.choose('state', 'present', { present, absent });
}

function iniFile(call: Call): void {
  const path = pathOf(call, 'path|dest');
  const key = call.printed('option');
  const place = { path, format: 'ini', section: call.printed('section'), key, exclusive: call.flag('exclusive') };
  const value =
    call.printed('value') ?? call.get('values') ?? (literalFlag(call.get('allow_no_value')) ? null : undefined);
  call.ignore('create|owner|group|mode|backup|no_extra_spaces|allow_no_value|ignore_spaces');
  call.only('modify_inactive_option', true);
  call.choose('state', 'present', {
    present: () => {
      if (key === undefined || value === undefined)
        throw new Unconvertible('It sets no value.', 'A section comes with its first "setting".');
      const tight = call.get('no_extra_spaces');
      const separator = isTemplated(tight)
        ? call.derived('no_extra_spaces', (given) => `'=' if ${given} | bool else ' = '`)
        : literalFlag(tight)
          ? '='
          : ' = ';
      call.goal('setting', labelOf(call), { ...place, value, separator, ...wholeFile(call, path, true) });
    },
    absent: () => {
      const which = key === undefined ? { whole_section: true } : place.exclusive === false && { value };
      remove(call, 'setting', { ...place, ...which });
    },
  });
}

/** A rule of PAM's that is to go is a line that is to go. */
function pamd(call: Call): void {
  call.ignore('backup');
  call.choose('state', 'updated', {
    absent: () => {
      const match = rulePattern(call, ['type', 'control', 'module_path']);
      const path = `${call.get('path') === undefined ? '/etc/pam.d' : call.required('path')}/${call.required('name')}`;
      call.goal('line', labelOf(call), { path, match, exists: false });
    },
  });
}

function pamLimits(call: Call): void {
  call.ignore('backup');
  call.only('use_min', false);
  call.only('use_max', false);
  const names = ['domain', 'limit_type', 'limit_item'];
  const comment = call.get('comment') === undefined ? [] : [`#${call.required('comment')}`];
  const line = [...[...names, 'value'].map((name) => call.required(name)), ...comment].join('\t');
  const path = call.text('dest') ?? '/etc/security/limits.conf';
  call.goal('line', labelOf(call), { path, match: rulePattern(call, names), line, create: true });
}

/** For a line that begins with the words which these arguments give. */
function rulePattern(call: Call, names: readonly string[]): string {
  const words = names.map((name) => {
    const word = call.required(name);
    return isTemplated(word) ? call.derived(name, (given) => `${given} | regex_escape`) : escapeRegExp(word);
  });
  return `^\\s*${words.join('\\s+')}(\\s|$)`;
}

export const EDITS: Readonly<Record<string, Converter>> = {
  lineinfile,
  blockinfile,
  ini_file: iniFile,
  pamd,
  pam_limits: pamLimits,
};
