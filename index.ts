export { InputError, type Problem, type Source } from './core/diagnostics.ts';
export type { Json } from './core/json.ts';
export { MASK, Secrets } from './core/secrets.ts';
export * from './project/lazy.ts';
export * from './runtime/report.ts';
