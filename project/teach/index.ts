import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { InputError, type Lack } from '../../core/diagnostics.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Systems } from '../../core/system.ts';
import { createFile, replaceFile } from '../files.ts';
import type { Package } from '../packages.ts';
import { shownPath, statOf } from '../paths.ts';
import { readBytes } from '../text.ts';
import { actionFor, type Lesson } from './lesson.ts';
import { systemText, withAction } from './text.ts';

export interface Taught {
  readonly file: string;
  /** Leaves the project's files as they were before. */
  takeBack(): void;
}

interface Surroundings {
  readonly systems: Systems;
  /** The folder whose `systems/` takes what adds to a built-in system or a package's. */
  readonly home: string;
  readonly packages: readonly Package[];
}

/** An action goes into its system's own YAML file; where that cannot take it, into an extension beside it. */
export function writeLesson(lack: Lack, lesson: Lesson, { systems, home, packages }: Surroundings): Taught {
  const { part, system: name, action: actionName, implementation } = lack;
  const system = systems.get(name);
  if (!system) throw new InputError(`There is no system "${name}".`);
  const owner = system.implementations.find((each) => each.name === implementation) ?? system;
  const [own, abstract] = [owner, system].map(({ source }) => {
    const path = source && resolve(source.file);
    return path && statOf(path) && !packages.some(({ root }) => isInside(path, root)) ? path : undefined;
  });
  const folder = dirname(own ?? abstract ?? join(home, 'systems', name));
  const action = actionName === undefined ? undefined : actionFor(lack, lesson, systems);
  const actions = action && actionName ? { actions: { [actionName]: action } } : undefined;

  if (part === 'implementation') {
    const { name: given, platform, observe } = lesson;
    if (!given || !platform) throw new InputError('An implementation needs a name, and a test of the platform.');
    if (!action && !observe?.trim()) throw new InputError(`An implementation of ${name} needs an observer.`);
    const definition = { system: given, implements: name, platform, ...(observe && { observe }), ...actions };
    return create(folder, [name, given], definition);
  }
  if (!action || !actionName) throw new InputError('What is lacking names no action.');
  const added = own && /\.ya?ml$/.test(own) ? addTo(own, actionName, action) : undefined;
  const target: JsonObject = implementation ? { extends: implementation, implements: name } : { extends: name };
  const words = [name, ...(implementation ? [implementation] : []), actionName];
  return added ?? create(folder, words, { system: words.join('_').toLowerCase(), ...target, ...actions });
}

/** A package that is linked to the project's own folder, or one above it, does not make the project its own. */
function isInside(path: string, root: string): boolean {
  return ['systems', 'roles'].some((part) => path.startsWith(join(root, part) + sep));
}

function addTo(path: string, name: string, action: JsonObject): Taught | undefined {
  const old = readBytes(path);
  const text = withAction(old.toString(), name, action);
  if (text === undefined) return undefined;
  replaceFile(path, text);
  return { file: shownPath(path), takeBack: () => replaceFile(path, old) };
}

function create(folder: string, words: readonly string[], definition: JsonObject): Taught {
  const stem = words.join('.').replace(/[^\w.-]/g, '_');
  const isNewFolder = !statOf(folder);
  for (let count = 1; ; count++) {
    const path = join(folder, `${stem}${count > 1 ? `.${count}` : ''}.yaml`);
    if (!createFile(path, systemText(definition))) continue;
    const takeBack = (): void => {
      rmSync(path);
      if (isNewFolder) rmdirSync(folder);
    };
    return { file: shownPath(path), takeBack };
  }
}
