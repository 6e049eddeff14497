/** Shell to run on a host under `sh -eu`. Values travel beside the text, never in it. */
export interface Script {
  readonly text: string;
  /** `"$@"`. They reach the script without passing through any process's arguments. */
  readonly args?: readonly string[];
  /** Exported variables. */
  readonly env?: { readonly [name: string]: string };
  /** Bytes to put on the host first; the variable of each name holds the path. Not for observers. */
  readonly files?: { readonly [name: string]: string | Uint8Array };
  readonly user?: string;
  readonly cwd?: string;
  /** Seconds. */
  readonly timeout?: number;
  /** For an observer: it takes no lock, and may run while other systems' observers do. */
  readonly concurrent?: boolean;
  /** In place of `text`, for a system that runs on the controller. */
  readonly perform?: (signal: AbortSignal) => Promise<unknown>;
}

/** One word of shell that stands for `text`, whatever it holds. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

const SECONDS: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, h: 3600 };

/** Seconds, from a number of them or from text such as `500ms`, `10s`, `5m` or `1h`. */
export function parseDuration(duration: unknown): number | undefined {
  if (typeof duration === 'number') return duration >= 0 ? duration : undefined;
  const match = typeof duration === 'string' ? /^(\d+(?:\.\d+)?)(ms|s|m|h)?$/.exec(duration) : null;
  return match ? Number(match[1]) * (SECONDS[match[2] ?? 's'] ?? 1) : undefined;
}
