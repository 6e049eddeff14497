import { InputError, type Problem } from '../diagnostics.ts';
import type { Systems } from '../system.ts';
import { buildSystem } from './build.ts';
import type { Catalogue, Entry } from './catalogue.ts';
import { checkSystem } from './check-system.ts';
import { checkStepCycles } from './cycles.ts';
import { type Draft, draftOf, type SystemInput } from './draft.ts';
import { withExtensions } from './extensions.ts';
import { fieldsOf } from './fields.ts';

export { bindSystems, defaultsOf, passes, prepareBinding } from './bind.ts';
export { checkQuery } from './check-query.ts';
export type { SystemInput } from './draft.ts';
export { stateSchema } from './fields.ts';
export { SystemFault } from './functions.ts';
export { shortcutAddress, shortcutNamed } from './shortcuts.ts';
export { aliasesOf } from './spellings.ts';

/** Checks definitions against each other and compiles them. Throws `InputError` with every fault. */
export async function compileSystems(inputs: readonly SystemInput[]): Promise<Systems> {
  const problems: Problem[] = [];
  const drafts = withExtensions(inputs.flatMap((input) => draftOf(input, problems) ?? []));
  const catalogue = catalogueOf(drafts);
  // One whose name is taken would be held against the other's fields.
  const isListed = (draft: Draft): boolean =>
    draft.definition.implements !== undefined || catalogue.get(draft.definition.system)?.draft === draft;
  for (const draft of drafts) if (!draft.isChecked && isListed(draft)) checkSystem(draft, catalogue);
  checkStepCycles(drafts);
  if (problems.length > 0) throw new InputError(problems.sort(bySource));
  return new Map([...catalogue].map(([name, entry]) => [name, buildSystem(entry, drafts, catalogue)]));
}

function catalogueOf(drafts: readonly Draft[]): Catalogue {
  const catalogue = new Map<string, Entry>();
  const seen = new Map<string, Draft>();
  for (const draft of drafts) {
    const { definition, place } = draft;
    const name = definition.system;
    // Implementations of different systems may share a name, as `systemd` would for services and timers.
    const identity = `${name} ${definition.implements}`;
    const earlier = seen.get(identity);
    const otherFacts = definition.facts && [...catalogue.values()].find((entry) => entry.definition.facts);
    if (earlier) {
      const hint = 'Give this one another name. To add to that system, use "extends" or "implements".';
      place
        .at('system')
        .fault('duplicate_system', `There is already a system "${name}".`, hint, earlier.place.at('system'));
      continue;
    }
    if (otherFacts)
      place.at('facts').fault('invalid_system', `${otherFacts.definition.system} holds the facts already.`);
    seen.set(identity, draft);
    if (definition.implements !== undefined) continue;
    const isInDoubt = draft.isDamaged() && !definition.state;
    catalogue.set(name, { definition, draft, fields: isInDoubt ? undefined : fieldsOf(definition) });
  }
  return catalogue;
}

function bySource({ sources: [a] }: Problem, { sources: [b] }: Problem): number {
  return (a?.file ?? '').localeCompare(b?.file ?? '', 'en') || (a?.line ?? 0) - (b?.line ?? 0);
}
