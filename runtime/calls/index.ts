export { type Arguments, checkActionName } from './arguments.ts';
export type { Command, CommandOptions, CommandResult } from './exec.ts';
export { calling, type HostHandle, scripting } from './intents.ts';
