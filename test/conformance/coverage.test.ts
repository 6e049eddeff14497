import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { compileSystems } from '../../core/compile/index.ts';
import { builtInSystems } from '../../systems/index.ts';
import { PROJECT_ROOT } from '../support/cli.ts';
import { labObstacle } from '../support/lab.ts';

/** The names in the titles of the cases. vitest lists them without running any. */
function namesWithCases(): Set<string> {
  const command = ['node_modules/vitest/vitest.mjs', 'list', 'test/conformance', '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd: PROJECT_ROOT, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
  return new Set([...stdout.matchAll(/conforms \[(.*?)\]/g)].flatMap(([, names = '']) => names.split(' ')));
}

// Without a lab the cases are skipped, and so are not listed.
test.skipIf(labObstacle)('every built-in system and implementation has a case', { timeout: 600_000 }, async () => {
  const systems = await compileSystems(builtInSystems.map((definition) => ({ definition, isChecked: true })));
  const wanted = [...systems.values()].flatMap(({ name, implementations, actions, definition }) => {
    const changes = actions.size > 0 || definition.expand !== undefined;
    const acting = implementations.filter(({ definition: own }) => changes || own.actions || own.compose || own.state);
    return implementations.length > 0 ? acting.map((each) => `${name}/${each.name}`) : changes ? [name] : [];
  });
  const covered = namesWithCases();
  expect(wanted.filter((name) => !covered.has(name))).toEqual([]);
});
