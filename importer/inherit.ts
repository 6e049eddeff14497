import { isDict, isValueList, type Value } from '../project/values.ts';
import type { Written } from '../project/written.ts';
import { conjunctsOf, isTemplated, literalFlag, literalText, loneExpression, oneLine, Usage } from './jinja.ts';
import type { Test } from './model.ts';
import type { Frame } from './play.ts';
import { mapIn, variablesIn } from './source/files.ts';

export const INHERITED =
  'become become_user become_flags remote_user delegate_facts timeout sudo sudo_user delegate_to run_once connection ignore_errors check_mode module_defaults notify no_log'.split(
    ' ',
  );

/** The frame of what lies within a play, a role's entry, a block or a task. */
export function inside(written: Written, outer: Frame, isDynamic = false): Frame {
  const at = isDynamic ? outer.play.nextPosition() : undefined;
  const tests = (written.get('when')?.items() ?? []).flatMap((test): Test[] => {
    const { value } = test;
    if (isDict(value) || isValueList(value))
      throw test.error('invalid_playbook', 'A condition must be text.', 'One that holds ": " needs quotes around it.');
    const text = typeof value === 'string' ? (loneExpression(value) ?? oneLine(value)) : literalText(value);
    if (!text) return [];
    // A test on an earlier task's result is understood only where it stands alone.
    const readsResult = [...new Usage().addExpression(text).names].some((name) => outer.play.results.has(name));
    return (readsResult ? conjunctsOf(text) : [text]).map((part) => ({ text: part, ...(at !== undefined && { at }) }));
  });
  const own = INHERITED.flatMap((key): [string, Value][] => {
    const value = written.get(key)?.value;
    if (value === undefined || value === null) return [];
    return [[key, key === 'notify' ? [outer.keywords.get(key) ?? [], value].flat() : value]];
  });
  if (own.some(([key, value]) => /^(become|sudo)$/.test(key) && literalFlag(value) !== false))
    outer.play.connection.set('ansible_become', true);
  const environment = written.get('environment')?.value;
  const { when, loops, locals } = outer.guards;
  const variables = variablesIn(written.get('vars'));
  const tags = (written.get('tags')?.items() ?? []).flatMap(({ value }) =>
    String(value)
      .trim()
      .split(/\s*,\s*/),
  );
  return {
    ...outer,
    guards: { when: [...when, ...tests], loops, locals: new Map([...locals, ...variables]) },
    tags: [...outer.tags, ...tags],
    yielding: new Set(
      isDynamic ? [...outer.yielding].filter((name) => !variables.has(name)) : [...outer.yielding, ...variables.keys()],
    ),
    keywords: new Map([...outer.keywords, ...own]),
    environment: new Map([
      ...outer.environment,
      ...(isTemplated(environment) ? [['', environment] as const] : mapIn(environment)),
    ]),
  };
}
