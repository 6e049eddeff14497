// Pull mode joins the rooms as api/ does, and loads only when it is used.
export type { PullReport } from '../runtime/pull/report.ts';
export { type BundleOptions, type BundleSummary, writeBundles } from './bundle.ts';
export { collectKeys, type KeyOutcome } from './collect.ts';
export { type Enrolment, enrolHost } from './host-keys.ts';
export { addHostKey, initKeys, type KeyOptions, type SigningKey } from './project-keys.ts';
export { type PullOptions, pull } from './pull.ts';
