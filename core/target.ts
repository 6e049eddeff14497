/** A channel of the project's, as it is for one host: a program that runs the command after its own arguments. */
export interface OwnChannel {
  readonly argv: readonly string[];
  readonly env: { readonly [name: string]: string };
  /** It takes the command as one line for a shell, as ssh does. */
  readonly joins: boolean;
}

/** How to reach a host, and as whom to act there. */
export interface Target {
  readonly name: string;
  /** A channel's name, as in `ansible_connection`: `local`, `ssh`, `chroot`, `docker`, `podman`, or one of the project's. */
  readonly channel: string;
  /** For a container too. */
  readonly own?: OwnChannel;
  readonly chrootExecutable?: string;
  /** When it is built as an image, in which nothing is started. */
  readonly image?: 'always' | 'without_init';
  /** `ansible_host`, else the name. */
  readonly address: string;
  readonly port?: number;
  readonly user?: string;
  readonly privateKey?: string;
  readonly password?: string;
  /** `ansible_timeout`: the seconds that the host may take to answer a login, on any channel. */
  readonly timeout?: number;
  /** Further arguments for `ssh`, already split into words. */
  readonly sshArgs: readonly string[];
  readonly sshExecutable?: string;
  /** Which of the settings for `ssh` hold a secret, and so stay out of its arguments. */
  readonly concealed?: 'options' | 'address';
  readonly become?: { readonly user: string; readonly password?: string; readonly flags?: readonly string[] };
  /** `ordain_state_dir`. */
  readonly stateDir?: string;
}
