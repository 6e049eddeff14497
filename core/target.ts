/** How to reach a host, and as whom to act there. */
export interface Target {
  readonly name: string;
  /** A channel's name, as in `ansible_connection`: `local` or `ssh`. */
  readonly channel: string;
  /** `ansible_host`, else the name. */
  readonly address: string;
  readonly port?: number;
  readonly user?: string;
  readonly privateKey?: string;
  readonly password?: string;
  /** Further arguments for `ssh`, already split into words. */
  readonly sshArgs: readonly string[];
  readonly sshExecutable?: string;
  readonly become?: { readonly user: string; readonly password?: string; readonly flags?: readonly string[] };
  /** `ordain_state_dir`. */
  readonly stateDir?: string;
}
