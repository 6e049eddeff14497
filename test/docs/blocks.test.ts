import { expect, test } from 'vitest';
import { builtInSystems } from '../../systems/index.ts';
import { type Files, scratch } from '../support/cli.ts';
import { type Block, PAGES } from './manual.ts';
import { SURROUNDINGS } from './surroundings.ts';

const ROLE = 'roles/example/role.yaml';
const ROLE_KEYS = /^(?:name|description|params|defaults|vars|roles|state|delegate|always|checks|rollout|login)$/;
const ADVICE = `Mend the block, or name its file in a comment on its first line, as "# group_vars/web.yml".
What it refers to goes into test/docs/surroundings.ts. If it cannot stand alone, open it with "\`\`\`yaml fragment".`;

/** Where a reader would put the block, by the file that it names or else by its first key. */
function filesOf({ language, file, text }: Block): Files {
  if (file === 'ordain.yaml') return { [file]: /^name:/m.test(text) ? text : `${text}name: manual\n` };
  if (file) return { [file.includes('/') || language !== 'yaml' ? file : `roles/${nameIn(text)}/role.yaml`]: text };
  if (language === 'ini') return { 'hosts.ini': text };
  if (language === 'jinja') return { 'roles/base/templates/example.j2': text };
  if (language === 'ts') return { 'systems/example.ts': text };
  const key = /^ *(\w+):/m.exec(text)?.[1] ?? '';
  if (key === 'system') return { [`systems/${/^system: (\S+)/m.exec(text)?.[1]}.yaml`]: text };
  if (ROLE_KEYS.test(key)) return { [key === 'name' ? `roles/${nameIn(text)}/role.yaml` : ROLE]: text };
  const isGoals = builtInSystems.some(({ system }) => system === key);
  return { [ROLE]: isGoals ? `state:\n${text.replace(/^(?=.)/gm, '  ')}` : text };
}

function nameIn(role: string): string {
  return /^name: (\S+)/m.exec(role)?.[1] ?? 'example';
}

function isTried({ language, isFragment, text }: Block): boolean {
  if (isFragment) return false;
  return ['yaml', 'ini', 'jinja'].includes(language) || (language === 'ts' && text.includes('export default define'));
}

const EXAMPLES = PAGES.flatMap(({ blocks }) =>
  blocks.filter(isTried).map((block, index, all) => [block.place, block, all.slice(0, index)] as const),
);

test.each(EXAMPLES)('%s passes "ordain validate"', (place, block, earlier) => {
  // A block may use the systems that its page has defined.
  const systems = earlier
    .flatMap((each) => Object.entries(filesOf(each)))
    .filter(([name]) => /^systems\/.*yaml$/.test(name));
  const folder = scratch({ ...SURROUNDINGS, ...Object.fromEntries(systems), ...filesOf(block) });
  const { code, text } = folder.run(['validate', '-i', 'hosts.ini']);
  expect(code, `${place}, saved as ${Object.keys(filesOf(block))}:\n\n${text}\n${ADVICE}\n`).toBe(0);
});

test('every JSON block parses', () => {
  const blocks = PAGES.flatMap((page) => page.blocks).filter((each) => each.language === 'json' && !each.isFragment);
  expect(blocks).not.toEqual([]);
  for (const { place, text } of blocks) expect(() => JSON.parse(text), place).not.toThrow();
});
