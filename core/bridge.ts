import type { Schema, WrittenSystem } from './definition.ts';
import type { JsonObject } from './json.ts';

/** The files that a bridge's settings name. */
export interface BridgedFiles {
  /** A JSON or YAML file, held against `schema`. */
  data(setting: string, schema: Schema): JsonObject;
  bytes(setting: string): Buffer;
}

/** Makes a system of what was written for another tool. A system's file asks for that with the bridge's key. */
export interface Bridge {
  readonly key: string;
  /** Of what stands under that key. */
  readonly settings: Schema;
  /** The other tool's files that are systems by themselves, and the setting that would name one. */
  readonly standalone?: { readonly name: RegExp; readonly setting: string };
  /** `system` is the name that the file gives. Throws `GoalError`, with the setting at fault as its field. */
  build(settings: JsonObject, files: BridgedFiles, system: string | undefined): Partial<WrittenSystem>;
}
