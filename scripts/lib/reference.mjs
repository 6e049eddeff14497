// The pages of docs/reference/, from what `ordain systems` shows.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './source.mjs';

const cell = (text) => text.replace(/\s*\n\s*/g, ' ').replaceAll('|', '\\|');
const code = (text) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);
const clauses = (texts) => texts.map(code).join(', ');
const sentence = (words) => words.replace(/^./, (letter) => letter.toUpperCase());
const page = (blocks) => `${blocks.filter(Boolean).join('\n\n')}\n`;
const titled = (heading, body) => body && `${heading}\n\n${body}`;

function table(head, rows) {
  const line = (cells) => `| ${cells.map(cell).join(' | ')} |`;
  return rows.length > 0 && [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

/** Each page's text, by its file's name. */
export function referencePages({ systems, describeSystems, knownPlatforms }) {
  const platforms = knownPlatforms();
  const catalogue = describeSystems(new Map(systems.map((system) => [system.name, system])), platforms).systems;
  const pages = Object.entries(catalogue).map(([name, system]) => [`${name}.md`, systemPage(name, system)]);
  return new Map([['README.md', indexPage(catalogue, platforms)], ...pages]);
}

function indexPage(catalogue, platforms) {
  const entries = Object.entries(catalogue);
  const varying = entries.filter(([, system]) => Object.values(system.platforms).some((how) => how !== true));
  const support = (how) => (typeof how === 'string' ? how : how ? 'yes' : '–');
  // Platforms that come to the same share a column.
  const columns = new Map();
  for (const { name } of platforms) {
    const cells = JSON.stringify(varying.map(([, system]) => support(system.platforms[name])));
    columns.set(cells, [...(columns.get(cells) ?? []), name]);
  }
  return page([
    '# Reference of the built-in systems',
    "`ordain systems NAME` prints the same, and knows a project's own systems too. [Writing a system](../writing-systems.md)\nexplains the contracts.",
    table(
      ['System', 'What it is', 'Implementations'],
      entries.map(([name, system]) => [
        `[${name}](${name}.md)`,
        system.description,
        Object.keys(system.implementations).join(', '),
      ]),
    ),
    '## By platform',
    'The implementation that the facts choose on each platform. A dash means that there is none, for the system or for one\nthat it needs. The systems that are not listed have the same bodies everywhere. [Platforms](../platforms.md) says what has been\ntested.',
    table(
      ['System', ...[...columns.values()].map((names) => names.join(', '))],
      varying.map(([name], row) => [code(name), ...[...columns.keys()].map((cells) => JSON.parse(cells)[row])]),
    ),
  ]);
}

function systemPage(name, system) {
  const guide =
    existsSync(join(ROOT, 'docs/systems', `${name}.md`)) && `See [its guide](../systems/${name}.md) for examples.`;
  const shorthands = Object.entries(system.text.shorthands).map((pair) => pair.map(code));
  const queries = Object.entries(system.queries).map(([query, { jq, description }]) => [
    code(query),
    code(jq),
    description,
  ]);
  const where = Object.keys(system.platforms).filter((platform) => system.platforms[platform]);
  return page([
    `# ${name}`,
    [system.description, guide].filter(Boolean).join(' '),
    `Platforms: ${where.length === Object.keys(system.platforms).length ? 'all' : where.join(', ') || 'none by the facts'}.`,
    needsText(system),
    titled('## Fields', valueTable('Field', system.fields)),
    titled('## Shorthands', table(['Word', 'Stands for'], shorthands)),
    titled('## Queries', table(['Query', 'jq', 'Meaning'], queries)),
    titled('## Actions', actionsText(system.actions)),
    ...Object.entries(system.implementations).flatMap(([each, given]) => [
      `## Implementation: ${each}`,
      [given.description, `It is for use ${given.chosen}.`, given.composed && "It is made of other systems' goals."]
        .filter(Boolean)
        .join(' '),
      needsText(given),
      valueTable('Setting', given.settings),
      titled(
        'These actions are its own, or have more in their contracts with it:',
        actionsText(given.actions, `${each}: `),
      ),
    ]),
  ]);
}

function needsText({ text: { needs } }) {
  return clauses(needs) && `It can be observed only with ${clauses(needs)}.`;
}

function valueTable(noun, values) {
  const rows = Object.entries(values).map(([name, { type, traits, description }]) => [
    code(name),
    type,
    traits.join('; '),
    description,
  ]);
  return table([noun, 'Type', 'Traits', 'Meaning'], rows);
}

function actionsText(actions, prefix = '') {
  const sections = Object.entries(actions).map(([name, { description, params, text, guard, traits }]) => {
    const names = Object.entries(params).map(([param, schema]) => code(schema['x-optional'] ? `${param}?` : param));
    const facts = {
      Parameters: names.join(', '),
      Before: clauses(text.pre),
      Guard: guard && code(guard.replace(/\s+/g, ' ')),
      Meanwhile: clauses(text.during),
      After: clauses(text.post),
    };
    const list = Object.entries(facts).flatMap(([label, text]) => (text ? [`- ${label}: ${text}`] : []));
    const summary = [description, traits.length > 0 && `${sentence(traits.join('; '))}.`].filter(Boolean).join(' ');
    return [`### ${prefix}${name}`, summary, list.join('\n')].filter(Boolean).join('\n\n');
  });
  return sections.join('\n\n');
}
