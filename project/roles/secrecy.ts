import { mapValues } from '../../core/collections.ts';
import type { Source } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Secrets } from '../../core/secrets.ts';
import { withoutSecrets } from '../findings.ts';
import { toJson } from '../values.ts';
import type { Written } from '../written.ts';
import { isLiteral, LONE_VARIABLE } from './rendering.ts';

/** For a value in a secret's place, before anything can quote it: hides its lines, and marks what is literal. */
export function concealSecret(written: Written, secrets: Secrets): void {
  for (const leaf of written.leaves()) {
    const { value } = leaf;
    if (typeof value === 'string' && LONE_VARIABLE.test(value)) continue;
    leaf.conceal();
    if (!isLiteral(value)) continue;
    const json = toJson(value);
    secrets.add(typeof json === 'number' ? [json, leaf.rawText() ?? null] : json);
  }
}

/** A line may also hold text that turned out to be secret elsewhere. */
export function withoutSecretLines(goal: Goal, secrets: Secrets): Goal {
  const { source, fieldSources = {} } = goal;
  if (
    !secrets.has([
      source.text ?? null,
      ...Object.values(fieldSources).flatMap(({ line, text }) => (line === source.line ? [] : (text ?? []))),
    ])
  )
    return goal;
  const shown = (place: Source): Source => withoutSecrets(place, secrets);
  return { ...goal, source: shown(source), fieldSources: mapValues(fieldSources, shown) };
}
