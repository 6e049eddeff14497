import { basename, dirname } from 'node:path';
import type { Bridge, BridgedFiles } from '../core/bridge.ts';
import type { SystemInput } from '../core/compile/index.ts';
import { isGoalError, type WrittenSystem } from '../core/definition.ts';
import { didYouMean, InputError } from '../core/diagnostics.ts';
import type { JsonObject } from '../core/json.ts';
import { validate } from '../core/schema/index.ts';
import { checked, problemOf } from './checked.ts';
import { resolveFile } from './controller.ts';
import { namesIn, shownPath, statOf } from './paths.ts';
import { readBytes, readText } from './text.ts';
import { fromJson, toJson } from './values.ts';
import { Written } from './written.ts';
import { parseYaml } from './yaml/index.ts';

/** What a bridge gives in full, so that the file cannot give it too. */
const GIVEN = ['state', 'observe', 'actions', 'normalize'];

/** Turns other tools' files into systems, and remembers which it has read. */
export class Bridges {
  private readonly used = new Set<string>();

  constructor(private readonly bridges: readonly Bridge[]) {}

  isStandalone(path: string): boolean {
    return this.bridges.some(({ standalone }) => standalone?.name.test(path));
  }

  /** Undefined for a file that asks for no bridge. */
  wrapped(path: string, file: Written): SystemInput | undefined {
    const bridge = this.bridges.find(({ key }) => file.get(key));
    if (!bridge) return undefined;
    const clash = GIVEN.map((key) => file.get(key)).find(Boolean);
    if (clash) throw clash.error('invalid_system', `"${bridge.key}" gives this already.`, 'Leave it out.', 'key');
    const settings = file.below([bridge.key]);
    const { [bridge.key]: _, ...own } = toJson(file.value) as JsonObject;
    const built = this.build(bridge, settings, dirname(path), typeof own.system === 'string' ? own.system : undefined);
    const definition = { ...built, ...own } as WrittenSystem;
    return { definition, locate: (at, part) => (String(at[0]) in own ? file.below(at) : settings).source(part) };
  }

  /** Nothing for one that a system's file has named: call this after `wrapped`. */
  standalone(path: string): SystemInput[] {
    const bridge = this.bridges.find(({ standalone }) => standalone?.name.test(path));
    if (!bridge?.standalone || this.used.has(path)) return [];
    const source = { file: shownPath(path), line: 1 };
    const value = fromJson({ [bridge.standalone.setting]: basename(path) });
    const settings = Written.in({ value, sourceOf: () => source, rawText: () => undefined });
    return [{ definition: this.build(bridge, settings, dirname(path)) as WrittenSystem, locate: () => source }];
  }

  private build(bridge: Bridge, written: Written, folder: string, system?: string): Partial<WrittenSystem> {
    const settings = checked(written, bridge.settings, bridge.key) as JsonObject;
    const pathOf = (setting: string): string => {
      const path = resolveFile(folder, String(settings[setting]));
      this.used.add(path);
      if (statOf(path)?.isFile()) return shownPath(path);
      const hint = didYouMean(basename(path), namesIn(dirname(path))) ?? "The path starts at this file's folder.";
      throw written.below([setting]).error('unreadable', `There is no file "${shownPath(path)}".`, hint);
    };
    const files: BridgedFiles = {
      bytes: (setting) => readBytes(pathOf(setting)),
      data(setting, schema) {
        const path = pathOf(setting);
        const document = Written.in(parseYaml(readText(path), path, { dialect: 'core' }));
        const issues = validate(schema, toJson(document.value), basename(path));
        if (issues.length > 0) throw new InputError(issues.map((issue) => problemOf(issue, document)));
        return toJson(document.value) as JsonObject;
      },
    };
    try {
      return bridge.build(settings, files, system);
    } catch (error) {
      if (!isGoalError(error)) throw error;
      throw written.below(error.at.field ? [error.at.field] : []).error('invalid_system', error.message, error.at.hint);
    }
  }
}
