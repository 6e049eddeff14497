// Generated from the built-in systems by `npm run generate`. Do not edit.

import type { Json } from '../../core/json.ts';

export type HostState = {
  readonly exists?: boolean;
  readonly system?: string;
  readonly kernel?: string;
  readonly kernel_version?: string;
  readonly architecture?: string;
  readonly machine?: string;
  readonly pkg_mgr?: string;
  readonly service_mgr?: string;
  readonly user_mgr?: string;
  readonly fqdn?: string;
  readonly domain?: string;
  /** Declared: the host's name, now and after a boot. As a fact: that name up to its first dot. */
  readonly hostname?: string;
  /** The name that the kernel has now. `hostname` fills it in. */
  readonly nodename?: string;
  /** The name in /etc/hostname. `hostname` fills it in. */
  readonly static_hostname?: string;
  /** A zone in /usr/share/zoneinfo. */
  readonly timezone?: string;
  /** The system's LANG. It is generated if need be. */
  readonly locale?: string;
  /** Whether that locale has been generated. Filled in by itself. */
  readonly locale_ready?: boolean;
  readonly os_family?: string;
  readonly distribution?: string;
  readonly distribution_version?: string;
  readonly distribution_major_version?: string;
  readonly distribution_release?: string;
  readonly user_id?: string;
  readonly user_group?: string;
  readonly user_dir?: string;
  readonly user_shell?: string;
  readonly machine_id?: string;
  readonly virtualization_type?: string;
  readonly virtualization_role?: string;
  readonly user_uid?: number;
  readonly user_gid?: number;
  readonly memtotal_mb?: number;
  readonly swaptotal_mb?: number;
  readonly processor_vcpus?: number;
  readonly processor_count?: number;
  readonly processor_cores?: number;
  readonly processor_nproc?: number;
  readonly fips?: boolean;
  readonly is_image?: boolean;
  readonly all_ipv4_addresses?: readonly string[];
  readonly all_ipv6_addresses?: readonly string[];
  readonly default_ipv4?: { readonly [key: string]: Json };
  readonly dns?: { readonly [key: string]: Json };
  readonly selinux?: { readonly [key: string]: Json };
  readonly env?: { readonly [key: string]: Json };
  readonly lsb?: { readonly [key: string]: Json };
  readonly memfree_mb?: number;
  readonly swapfree_mb?: number;
  readonly date_time?: { readonly [key: string]: Json };
  readonly memory_mb?: { readonly [key: string]: Json };
  readonly default_ipv6?: { readonly [key: string]: Json };
  readonly mounts?: readonly ({ readonly [key: string]: Json })[];
  readonly interfaces?: readonly string[];
  readonly by_interface?: { readonly [key: string]: Json };
};

export type ToolState = {
  readonly exists?: boolean;
  /** Where it is. */
  readonly path?: string;
};

export type FileState = {
  readonly exists?: boolean;
  /** Content implies a file, and `target` a link. `file` alone makes an empty file if there is none. */
  readonly type?: "file" | "directory" | "link" | "other";
  /** The bytes, as text. */
  readonly content?: string | null;
  /** What a link points to, as written. */
  readonly target?: string | null;
  /** A name, which must exist or be declared; or a number, which is compared as `uid`. */
  readonly owner?: string | number;
  /** A name, which must exist or be declared; or a number, which is compared as `gid`. */
  readonly group?: string | number;
  /** The owner's number. */
  readonly uid?: number;
  /** The group's number. */
  readonly gid?: number;
  /** Three or four octal digits, in quotes: "0644". */
  readonly mode?: string | null;
  /** Where a link leads that was looked through. */
  readonly resolved?: string;
  /** The declared paths inside a directory that is to go. */
  readonly entries?: readonly string[];
  /** What else is in a directory that is to go. */
  readonly holds?: string;
};

export type LineState = {
  readonly exists?: boolean;
  /** The text. One final newline is dropped; an inner one is an error. */
  readonly line?: string;
};

export type CommandState = {
  readonly exists?: boolean;
  /** Addresses, with globs. The command runs after them, whenever they change. */
  readonly watch?: string;
};

export type OutputState = {
  readonly exists?: boolean;
  /** Its exit status. */
  readonly rc?: number;
  /** What it printed, without the final line endings. */
  readonly stdout?: string;
  /** The same of its errors. */
  readonly stderr?: string;
  /** `stdout`, line by line. */
  readonly stdout_lines?: readonly string[];
  /** `stderr`, line by line. */
  readonly stderr_lines?: readonly string[];
};

export type BlockState = {
  readonly exists?: boolean;
  /** The lines between the markers. */
  readonly block?: string;
  /** False for Ansible's block without a name, until it is taken over. Any goal implies true. */
  readonly marked?: boolean;
};

export type SettingState = {
  readonly exists?: boolean;
  /** In JSON and YAML, any value. Else text; a list repeats the key, and null writes it alone. */
  readonly value?: Json;
};

export type AuthorizedKeyState = {
  readonly exists?: boolean;
  /** The line of a .pub file, with or without options. With `exclusive`, several lines or a list. */
  readonly key?: string | readonly string[];
  /** As sshd reads them; "" for none. */
  readonly options?: string;
  /** In place of the comment in `key`. */
  readonly comment?: string;
};

export type CronState = {
  readonly exists?: boolean;
  /** The command. cron takes a bare % for a newline: write \%. */
  readonly job?: string;
  /** Five columns, or a word such as @daily or @reboot. */
  readonly schedule?: string;
  /** The job is commented out. */
  readonly disabled?: boolean;
  /** With this it is a variable of that name, and no job. */
  readonly value?: string | number;
  /** The user in the line of a file. Goals set it through `user`. */
  readonly runs_as?: string;
  /** False for a job that was written by hand, until it is adopted. Any goal implies true. */
  readonly marked?: boolean;
};

export type MountState = {
  readonly exists?: boolean;
  /** The device, UUID=, LABEL=, share or folder. */
  readonly source?: string | null;
  /** The kind of file system, or swap. */
  readonly type?: string | null;
  /** Separated by commas. A new entry without them gets "defaults". */
  readonly options?: string | null;
  /** fstab's fifth column. */
  readonly dump?: number | null;
  /** fstab's sixth column: its turn for fsck. */
  readonly pass?: number | null;
  /** It is mounted, or swapped to. True is implied, unless the options hold noauto. */
  readonly mounted?: boolean;
  /** It is mounted with ro. Goals set this through `options`. */
  readonly read_only?: boolean | null;
  /** It is mounted with nosuid. Goals set this through `options`. */
  readonly nosuid?: boolean | null;
  /** It is mounted with nodev. Goals set this through `options`. */
  readonly nodev?: boolean | null;
  /** It is mounted with noexec. Goals set this through `options`. */
  readonly noexec?: boolean | null;
};

export type SysctlState = {
  readonly exists?: boolean;
  /** Its value. In the state, the one in the file. */
  readonly value?: string | number | null;
  /** The value that the kernel has. Goals set it through `value`. */
  readonly running?: string;
};

export type DirectoryTreeState = {
  readonly exists?: boolean;
  /** What holds for all else in the folder, in words. Ordain fills it in. */
  readonly swept?: string;
  /** The declared files in the folder. */
  readonly files?: string;
};

export type DownloadState = {
  readonly exists?: boolean;
  /** A name, which must exist or be declared; or a number, which is compared as `uid`. */
  readonly owner?: string | number;
  /** A name, which must exist or be declared; or a number, which is compared as `gid`. */
  readonly group?: string | number;
  /** The owner's number. */
  readonly uid?: number;
  /** The group's number. */
  readonly gid?: number;
  /** Three or four octal digits, in quotes: "0644". */
  readonly mode?: string | null;
  /** Ordain fills it in, from the checksum. */
  readonly content?: string;
  /** Where a link leads that was looked through. */
  readonly resolved?: string;
};

export type ArchiveState = {
  readonly exists?: boolean;
  /** Ordain fills it in, from `source`. */
  readonly content?: string | null;
  /** What was unpacked and how, in words. Ordain fills it in. */
  readonly unpacked?: string;
  /** The digest of the archive that was unpacked. Ordain fills it in. */
  readonly sha256?: string;
  /** The goals that bring `from`. */
  readonly archives?: string;
};

export type GitState = {
  readonly exists?: boolean;
  /** A URL, USER@HOST:PATH, or a path on the host. */
  readonly repository?: string;
  /** A tag, a commit, or a branch to follow. By default the server's own branch. */
  readonly version?: string;
  /** The commit that is checked out. */
  readonly commit?: string;
  /** The branch that is checked out. */
  readonly branch?: string;
  /** What another version would overwrite. */
  readonly in_the_way?: string;
  /** What would be lost with the checkout. */
  readonly holds?: string;
};

export type UserState = {
  readonly exists?: boolean;
  /** Without it, a new user gets a free one. */
  readonly uid?: number;
  /** The name of the primary group. */
  readonly group?: string;
  /** The other groups. */
  readonly groups?: readonly string[];
  /** The login shell. */
  readonly shell?: string;
  /** The home. A change neither moves nor makes a folder. */
  readonly home?: string;
  /** The GECOS field, which holds the full name. */
  readonly comment?: string;
  /** A hash, or false for none. */
  readonly password?: string | boolean | null;
  /** Whether the password is locked. */
  readonly locked?: boolean;
  /** It is in /etc/passwd. */
  readonly local?: boolean;
};

export type GroupState = {
  readonly exists?: boolean;
  /** Without it, a new group gets a free one. */
  readonly gid?: number;
  /** It is in /etc/group. */
  readonly local?: boolean;
  /** A goal wants it, so it outlives the user of its name. */
  readonly declared?: boolean;
  /** Its members. */
  readonly members?: readonly string[];
  /** The users whose primary group it is. */
  readonly primary_for?: readonly string[];
};

export type UidState = {
  readonly exists?: boolean;
  /** The names that have this number. */
  readonly taken_by?: readonly string[];
};

export type GidState = {
  readonly exists?: boolean;
  /** The names that have this number. */
  readonly taken_by?: readonly string[];
};

export type UserActivityState = {
  readonly exists?: boolean;
  /** The uid, as a key of `uid`. */
  readonly uid?: string;
  /** The primary group came with the user, and has nobody else. */
  readonly private_group?: boolean;
  /** The home is not there. */
  readonly homeless?: boolean;
  /** The services that run as the user, or whose workers do. */
  readonly services?: readonly string[];
  /** The first few of the user's other processes. */
  readonly processes?: readonly string[];
};

export type PackageState = {
  readonly exists?: boolean;
  /** The whole version, as the package manager writes it. */
  readonly version?: string | null;
  /** Whether upgrades leave it alone. */
  readonly held?: boolean;
  /** Whether it counts as a mere dependency. A declared package does not. */
  readonly auto?: boolean;
  /** The files that say where packages come from. */
  readonly sources?: string;
  /** The installed package that stands for this virtual name. */
  readonly provider?: string;
};

export type AptTrialState = {
  readonly exists?: boolean;
  /** Why it cannot be done. */
  readonly refusal?: string;
  /** Why it cannot be done with the index as it is. */
  readonly unavailable?: string;
  /** The package is on hold. */
  readonly is_held?: boolean;
  /** Refreshing the index would change nothing. */
  readonly index_is_current?: boolean;
  /** The other packages that would be removed. */
  readonly displaces?: readonly string[];
  /** The packages that are one with it: each depends on the other. */
  readonly takes_along?: readonly string[];
  /** What purging deletes. */
  readonly deletes?: readonly string[];
};

export type DnfTrialState = {
  readonly exists?: boolean;
  /** Why it cannot be done. */
  readonly refusal?: string;
  /** Why it cannot be done with the index as it is. */
  readonly unavailable?: string;
  /** The package is on hold. */
  readonly is_held?: boolean;
  /** Refreshing the index would change nothing. */
  readonly index_is_current?: boolean;
  /** The other packages that would be removed. */
  readonly displaces?: readonly string[];
  /** The packages that are one with it: each depends on the other. */
  readonly takes_along?: readonly string[];
  /** What purging deletes. */
  readonly deletes?: readonly string[];
};

export type DebconfState = {
  readonly exists?: boolean;
  /** The answer. A list answers a question with several choices. */
  readonly value?: string | boolean | number | readonly string[] | null;
  /** The answer, in place of `value`, if it is secret. */
  readonly password?: string | null;
  /** Whether debconf counts the question as asked. True unless declared. */
  readonly seen?: boolean;
};

export type RepositoryState = {
  readonly exists?: boolean;
  /** The whole text of its file, in place of `url` and the settings. */
  readonly definition?: string | null;
  /** For apt: the text of NAME.list, which gives way to the definition. */
  readonly list?: string | null;
  /** The public key that signs it, in ASCII armor. */
  readonly key?: string | null;
  /** The key's whole fingerprint; of several keys, a list of all. */
  readonly fingerprint?: string | readonly string[] | null;
};

export type ServiceState = {
  readonly exists?: boolean;
  /** Whether it runs. One that waits to be restarted after a crash does not. */
  readonly running?: boolean;
  /** Whether it starts at boot. `enabled-runtime` and `static` count as not enabled. */
  readonly enabled?: boolean;
  /** Whether it is barred from starting. Only `masked: false` lifts a mask. */
  readonly masked?: boolean;
  /** Addresses, with globs. A running service takes up a change in them; a stopped one stays stopped. */
  readonly watch?: string;
  /** The files that define it. Filled in by itself. */
  readonly definition?: string;
  /** The file that defines it. */
  readonly defined_in?: string;
  /** The user that it runs as. */
  readonly user?: string;
  /** The group that it runs as. */
  readonly group?: string;
  /** The sockets, timers and paths that start it on demand. */
  readonly triggered_by?: readonly string[];
  /** Why the service manager will not start it. */
  readonly cannot_start?: string;
  /** Why the service manager will not stop it. */
  readonly cannot_stop?: string;
  /** Why the service manager will not reload it. */
  readonly cannot_reload?: string;
  /** Why the service manager will not enable it. */
  readonly cannot_enable?: string;
  /** Why the service manager will not disable it. */
  readonly cannot_disable?: string;
  /** Why the service manager will not mask it. */
  readonly cannot_mask?: string;
};

export type LocaleState = {
  readonly exists?: boolean;
};

export type RebootState = {
  readonly exists?: boolean;
  /** What the host must boot again for. */
  readonly watch?: string;
  /** Whether the host asks for it. Filled in by itself. */
  readonly due?: boolean;
};

export type PostgresRoleState = {
  readonly exists?: boolean;
  /** The password, or its verifier; null for none. */
  readonly password?: string | null;
  /** Whether it may log in. */
  readonly login?: boolean;
  /** Whether it may do anything. */
  readonly superuser?: boolean;
  /** Whether it may make databases. */
  readonly create_database?: boolean;
  /** Whether it may make and change roles. */
  readonly create_role?: boolean;
  /** Whether it has the privileges of the roles that it is a member of. */
  readonly inherit?: boolean;
  /** Whether it may connect for replication. */
  readonly replication?: boolean;
  /** Whether row security passes it by. */
  readonly bypass_rls?: boolean;
  /** How many connections it may have; -1 for any. */
  readonly connection_limit?: number;
  /** Roles to be a member of. */
  readonly member_of?: readonly string[];
  /** The databases that it owns. */
  readonly owns?: readonly string[];
  /** The databases in which it has objects or privileges. */
  readonly objects_in?: readonly string[];
};

export type PostgresDatabaseState = {
  readonly exists?: boolean;
  /** The role that owns it. */
  readonly owner?: string;
  /** Fixed when it is made. */
  readonly encoding?: "UTF8" | "SQL_ASCII" | "KOI8R" | "KOI8U" | "MULE_INTERNAL" | "EUC_CN" | "EUC_JP" | "EUC_JIS_2004" | "EUC_KR" | "EUC_TW" | "LATIN1" | "LATIN2" | "LATIN3" | "LATIN4" | "LATIN5" | "LATIN6" | "LATIN7" | "LATIN8" | "LATIN9" | "LATIN10" | "ISO_8859_5" | "ISO_8859_6" | "ISO_8859_7" | "ISO_8859_8" | "WIN866" | "WIN874" | "WIN1250" | "WIN1251" | "WIN1252" | "WIN1253" | "WIN1254" | "WIN1255" | "WIN1256" | "WIN1257" | "WIN1258";
  /** Its collation and character classes. Fixed when it is made. */
  readonly locale?: string;
  /** How many connections it takes; -1 for any. */
  readonly connection_limit?: number;
};

export type WebServerState = {
  readonly exists?: boolean;
  /** The host names that it answers to; `*.example.com` is any below that. Without any, it answers to all that no other site on its port does. */
  readonly names?: readonly string[];
  /** The port, on every address. */
  readonly port?: number;
  /** The folder whose files it serves. */
  readonly root?: string;
  /** In place of `root`, the HTTP server to pass requests to: `HOST:PORT` or `http://HOST:PORT/PATH`. */
  readonly upstream?: string;
};

export type HostGoal = {
  readonly exists?: boolean;
  /** Declared: the host's name, now and after a boot. As a fact: that name up to its first dot. */
  readonly hostname?: string;
  /** The name that the kernel has now. `hostname` fills it in. */
  readonly nodename?: string;
  /** The name in /etc/hostname. `hostname` fills it in. */
  readonly static_hostname?: string;
  /** A zone in /usr/share/zoneinfo. */
  readonly timezone?: string;
  /** The system's LANG. It is generated if need be. */
  readonly locale?: string;
  /** Whether that locale has been generated. Filled in by itself. */
  readonly locale_ready?: boolean;
};

export type ToolGoal = {
  readonly exists?: boolean;
};

export type FileGoal = {
  readonly exists?: boolean;
  /** Content implies a file, and `target` a link. `file` alone makes an empty file if there is none. */
  readonly type?: "file" | "directory" | "link" | "other";
  /** The bytes, as text. */
  readonly content?: string | null;
  /** A file in the role's `files/`, to copy. It is streamed. */
  readonly source?: string;
  /** A file in the role's `templates/`, to render. */
  readonly template?: string;
  /** What a link points to, as written. */
  readonly target?: string | null;
  /** A name, which must exist or be declared; or a number, which is compared as `uid`. */
  readonly owner?: string | number;
  /** A name, which must exist or be declared; or a number, which is compared as `gid`. */
  readonly group?: string | number;
  /** The owner's number. */
  readonly uid?: number;
  /** The group's number. */
  readonly gid?: number;
  /** Three or four octal digits, in quotes: "0644". */
  readonly mode?: string | null;
  /** A script that must accept the new content before it replaces the old. `%s` or `"$1"` is its path. */
  readonly validate?: string;
  /** Variables for `validate`, which gets those of these and of the role's params that it names. */
  readonly env?: { readonly [key: string]: Json };
  /** Refuse a path of this type, or a link to one, instead of replacing it. */
  readonly never_replace?: "file" | "directory";
};

export type LineGoal = {
  readonly exists?: boolean;
  /** The text. One final newline is dropped; an inner one is an error. */
  readonly line?: string;
  /** The file. */
  readonly path?: string;
  /** Make the file if it is missing. */
  readonly create?: boolean;
  /** A script that must accept the new content before it replaces the old. `%s` or `"$1"` is its path. */
  readonly validate?: string;
  /** Variables for `validate`, which gets those of these and of the role's params that it names. */
  readonly env?: { readonly [key: string]: Json };
  /** A regular expression. The last line that matches is replaced; with `exists: false`, all are removed. */
  readonly match?: string;
  /** If it is new, it goes before the first line that matches this; BOF is the top. */
  readonly before?: string;
  /** If it is new, it goes after the last line that matches this. */
  readonly after?: string;
  /** Which of the lines that match `before` or `after` counts instead. */
  readonly pick?: "first" | "last";
};

export type CommandGoal = {
  readonly exists?: boolean;
  /** A script for `sh -eu`, never rendered; or a list, which is a program and its rendered arguments. */
  readonly run?: string | readonly (string | number)[];
  /** Succeeds once the command is done. It also runs for `plan`, so it must change nothing. */
  readonly check?: string | readonly (string | number)[];
  /** Reverses it. Without this the step is irreversible, and revocation lists it as kept. */
  readonly undo?: string | readonly (string | number)[];
  /** In place of `check`: a path that exists once it is done, absolute or relative to `cwd`. No globs. */
  readonly creates?: string;
  /** Variables for all its scripts, over the role's params. They are in no process's arguments. */
  readonly env?: { readonly [key: string]: Json };
  /** Whom to run as; it must exist or be declared. Root switches with `runuser` or `su`, others with `sudo -n`. */
  readonly user?: string;
  /** The working directory, made if it is missing. Without it, `/`. */
  readonly cwd?: string;
  /** Seconds, or `90s`, `5m`, `1h`. Without it, an hour for `run` and `undo`, and 30 s for `check`. */
  readonly timeout?: string | number;
  /** Addresses, with globs. The command runs after them, whenever they change. */
  readonly watch?: readonly string[];
};

export type OutputGoal = {
  readonly exists?: boolean;
};

export type BlockGoal = {
  readonly exists?: boolean;
  /** The lines between the markers. */
  readonly block?: string;
  /** The file. */
  readonly path?: string;
  /** Make the file if it is missing. */
  readonly create?: boolean;
  /** A script that must accept the new content before it replaces the old. `%s` or `"$1"` is its path. */
  readonly validate?: string;
  /** Variables for `validate`, which gets those of these and of the role's params that it names. */
  readonly env?: { readonly [key: string]: Json };
  /** The marker lines, with {mark} for the word that differs. Without it, "# {mark} ORDAIN NAME". */
  readonly marker?: string;
  /** That word in the first marker, in place of BEGIN. */
  readonly marker_begin?: string;
  /** That word in the last marker, in place of END. */
  readonly marker_end?: string;
  /** If it is new, it goes before the first line that matches this; BOF is the top. */
  readonly before?: string;
  /** If it is new, it goes after the last line that matches this. */
  readonly after?: string;
  /** Which of the lines that match `before` or `after` counts instead. */
  readonly pick?: "first" | "last";
  /** A new block gets an empty line above it. */
  readonly prepend_newline?: boolean;
  /** A new block gets an empty line below it. */
  readonly append_newline?: boolean;
  /** False for Ansible's block without a name, until it is taken over. Any goal implies true. */
  readonly marked?: boolean;
};

export type SettingGoal = {
  readonly exists?: boolean;
  /** In JSON and YAML, any value. Else text; a list repeats the key, and null writes it alone. */
  readonly value?: Json;
  /** The file. */
  readonly path?: string;
  /** Make the file if it is missing. */
  readonly create?: boolean;
  /** A script that must accept the new content before it replaces the old. `%s` or `"$1"` is its path. */
  readonly validate?: string;
  /** Variables for `validate`, which gets those of these and of the role's params that it names. */
  readonly env?: { readonly [key: string]: Json };
  /** Needed where the file's name or a `section` does not tell. */
  readonly format?: "ini" | "key_value" | "json" | "yaml";
  /** The INI section, or the Match or Host line of an SSH file. Without it, the top of the file. */
  readonly section?: string;
  /** In place of the goal's name. In JSON and YAML a path: a.b.c, or a list of names. */
  readonly key?: string | readonly (string | number)[];
  /** What a new line has between key and value. Without it, as the other lines have. */
  readonly separator?: string;
  /** False makes it one value among others of a repeated key. */
  readonly exclusive?: boolean;
  /** Keys and sections are found in either case. SSH's files imply it for keys. */
  readonly ignore_case?: boolean;
  /** With `exists: false`, the section goes with all its keys. */
  readonly whole_section?: boolean;
};

export type AuthorizedKeyGoal = {
  readonly exists?: boolean;
  /** Whose key it is. */
  readonly user?: string;
  /** The line of a .pub file, with or without options. With `exclusive`, several lines or a list. */
  readonly key?: string | readonly string[];
  /** As sshd reads them; "" for none. */
  readonly options?: string;
  /** In place of the comment in `key`. */
  readonly comment?: string;
  /** These keys are the only ones in the file. */
  readonly exclusive?: boolean;
  /** The file, in place of .ssh/authorized_keys in the user's home. */
  readonly path?: string;
};

export type CronGoal = {
  readonly exists?: boolean;
  /** The command. cron takes a bare % for a newline: write \%. */
  readonly job?: string;
  /** Five columns, or a word such as @daily or @reboot. */
  readonly schedule?: string;
  /** The minutes, in place of `schedule`; else *. */
  readonly minute?: string | number;
  /** The hours, in place of `schedule`; else *. */
  readonly hour?: string | number;
  /** The days of the month, in place of `schedule`; else *. */
  readonly day?: string | number;
  /** The months, in place of `schedule`; else *. */
  readonly month?: string | number;
  /** The days of the week, in place of `schedule`; else *. */
  readonly weekday?: string | number;
  /** The job is commented out. */
  readonly disabled?: boolean;
  /** Whose crontab it is in, or as whom it runs if there is a `path`. Without it, root. */
  readonly user?: string;
  /** A name in /etc/cron.d, or the path of such a file, in place of the user's crontab. */
  readonly path?: string;
  /** With this it is a variable of that name, and no job. */
  readonly value?: string | number;
  /** It is a variable: needed only to declare one absent. */
  readonly variable?: boolean;
  /** If it is new, it goes before the first line that matches this; BOF is the top. */
  readonly before?: string;
  /** If it is new, it goes after the last line that matches this. */
  readonly after?: string;
  /** Which of the lines that match `before` or `after` counts instead. */
  readonly pick?: "first" | "last";
  /** The user in the line of a file. Goals set it through `user`. */
  readonly runs_as?: string;
  /** False for a job that was written by hand, until it is adopted. Any goal implies true. */
  readonly marked?: boolean;
};

export type MountGoal = {
  readonly exists?: boolean;
  /** The device, UUID=, LABEL=, share or folder. */
  readonly source?: string | null;
  /** The kind of file system, or swap. */
  readonly type?: string | null;
  /** Separated by commas. A new entry without them gets "defaults". */
  readonly options?: string | null;
  /** fstab's fifth column. */
  readonly dump?: number | null;
  /** fstab's sixth column: its turn for fsck. */
  readonly pass?: number | null;
  /** It is mounted, or swapped to. True is implied, unless the options hold noauto. */
  readonly mounted?: boolean;
  /** It is mounted with ro. Goals set this through `options`. */
  readonly read_only?: boolean | null;
  /** It is mounted with nosuid. Goals set this through `options`. */
  readonly nosuid?: boolean | null;
  /** It is mounted with nodev. Goals set this through `options`. */
  readonly nodev?: boolean | null;
  /** It is mounted with noexec. Goals set this through `options`. */
  readonly noexec?: boolean | null;
  /** False edits only fstab, and neither mounts nor unmounts. */
  readonly live?: boolean;
  /** False leaves fstab alone. */
  readonly persist?: boolean;
  /** The file, in place of /etc/fstab. */
  readonly path?: string;
};

export type SysctlGoal = {
  readonly exists?: boolean;
  /** Its value. In the state, the one in the file. */
  readonly value?: string | number | null;
  /** The value that the kernel has. Goals set it through `value`. */
  readonly running?: string;
  /** The file, in place of /etc/sysctl.d/99-ordain.conf. */
  readonly path?: string;
  /** False leaves the running kernel alone. */
  readonly live?: boolean;
  /** False leaves the file alone. */
  readonly persist?: boolean;
};

export type DirectoryTreeGoal = {
  readonly exists?: boolean;
  /** A folder of the role's, to copy. */
  readonly source?: string;
  /** A folder of the role's, to render. */
  readonly template?: string;
  /** Remove whatever else is in the folder, but for what is excluded or declared by another goal. */
  readonly exact?: boolean;
  /** Globs for what is neither copied, nor removed, nor given an owner or a mode. */
  readonly exclude?: readonly string[];
  /** The owner of the files and folders: a name, or a number. */
  readonly owner?: string | number;
  /** The group of the files and folders: a name, or a number. */
  readonly group?: string | number;
  /** The mode of the files. Octal in quotes, or clauses such as "u=rwX,g=rX,o=". */
  readonly mode?: string;
  /** The mode of the folders. Octal in quotes, or clauses such as "u=rwX,g=rX,o=". */
  readonly directory_mode?: string;
  /** Give the owner, group and modes to all that is there. The default with no role's folder. */
  readonly recurse?: boolean;
  /** What holds for all else in the folder, in words. Ordain fills it in. */
  readonly swept?: string;
};

export type DownloadGoal = {
  readonly exists?: boolean;
  /** What the host downloads: https, http, ftp or file. */
  readonly url?: string;
  /** Required: `sha256:HEX` (or sha512, sha384, sha224, sha1, md5), `sha256:URL` of a list, or `none`. */
  readonly checksum?: string;
  /** For basic authentication. */
  readonly username?: string;
  /** For basic authentication. */
  readonly password?: string;
  /** A file on the host with the certificates to trust. */
  readonly ca_file?: string;
  /** `false` accepts any server's certificate. */
  readonly validate_certs?: boolean;
  /** Headers to send. */
  readonly headers?: { readonly [key: string]: string };
  /** A file on the host with the certificate to present. */
  readonly client_cert?: string;
  /** A file on the host with its key. */
  readonly client_key?: string;
  /** A proxy's URL, or `none`. By default the host's environment decides. */
  readonly proxy?: string;
  /** For how long the server may be silent. 30s by default. */
  readonly timeout?: string | number;
  /** Without a pinned checksum: ask the server in every run whether the file is still the same. */
  readonly force?: boolean;
  /** A name, which must exist or be declared; or a number, which is compared as `uid`. */
  readonly owner?: string | number;
  /** A name, which must exist or be declared; or a number, which is compared as `gid`. */
  readonly group?: string | number;
  /** The owner's number. */
  readonly uid?: number;
  /** The group's number. */
  readonly gid?: number;
  /** Three or four octal digits, in quotes: "0644". */
  readonly mode?: string | null;
  /** A script that must accept the new content before it replaces the old. `%s` or `"$1"` is its path. */
  readonly validate?: string;
  /** Variables for `validate`, which gets those of these and of the role's params that it names. */
  readonly env?: { readonly [key: string]: Json };
  /** Ordain fills it in, from the checksum. */
  readonly content?: string;
};

export type ArchiveGoal = {
  readonly exists?: boolean;
  /** An archive of the role's, to send. */
  readonly source?: string;
  /** The folder to unpack into, where the key is a name. Several archives may share one. */
  readonly path?: string;
  /** An archive on the host, such as a `download`. */
  readonly from?: string;
  /** What the host downloads: https, http, ftp or file. */
  readonly url?: string;
  /** Required: `sha256:HEX` (or sha512, sha384, sha224, sha1, md5), `sha256:URL` of a list, or `none`. */
  readonly checksum?: string;
  /** For basic authentication. */
  readonly username?: string;
  /** For basic authentication. */
  readonly password?: string;
  /** A file on the host with the certificates to trust. */
  readonly ca_file?: string;
  /** `false` accepts any server's certificate. */
  readonly validate_certs?: boolean;
  /** Headers to send. */
  readonly headers?: { readonly [key: string]: string };
  /** A file on the host with the certificate to present. */
  readonly client_cert?: string;
  /** A file on the host with its key. */
  readonly client_key?: string;
  /** A proxy's URL, or `none`. By default the host's environment decides. */
  readonly proxy?: string;
  /** For how long the server may be silent. 30s by default. */
  readonly timeout?: string | number;
  /** How many leading folders to take off. */
  readonly strip_components?: number;
  /** Globs for all that is unpacked, as paths are once they are stripped. */
  readonly include?: readonly string[];
  /** Globs for what is not unpacked. */
  readonly exclude?: readonly string[];
  /** Globs for files that others may change: those are not drift, and are not replaced once changed. */
  readonly preserve?: readonly string[];
  /** Allow symbolic links that point out of the folder. Nothing is written through them. */
  readonly outside_links?: boolean;
  /** Keep the archive's own owners and modes as tar does, where the goal gives no others. */
  readonly as_packed?: boolean;
  /** The owner of what is unpacked: a name, or a number. */
  readonly owner?: string | number;
  /** The group of what is unpacked: a name, or a number. */
  readonly group?: string | number;
  /** The mode of the files. Octal in quotes, or clauses such as "u=rwX,g=rX,o=". */
  readonly mode?: string;
  /** The mode of the folders. Octal in quotes, or clauses such as "u=rwX,g=rX,o=". */
  readonly directory_mode?: string;
  /** Ordain fills it in, from `source`. */
  readonly content?: string | null;
  /** What was unpacked and how, in words. Ordain fills it in. */
  readonly unpacked?: string;
  /** The digest of the archive that was unpacked. Ordain fills it in. */
  readonly sha256?: string;
};

export type GitGoal = {
  readonly exists?: boolean;
  /** A URL, USER@HOST:PATH, or a path on the host. */
  readonly repository?: string;
  /** A tag, a commit, or a branch to follow. By default the server's own branch. */
  readonly version?: string;
  /** `false` stays where it is on a branch, and asks the server nothing. */
  readonly update?: boolean;
  /** Edits to tracked files are drift, and they and local commits are set aside. */
  readonly force?: boolean;
  /** Fetch only this many commits, of this version alone. */
  readonly depth?: number;
  /** Fetch no other branch. */
  readonly single_branch?: boolean;
  /** One more refspec to fetch, for a commit that is on no branch. */
  readonly refspec?: string;
  /** `false` leaves submodules alone. */
  readonly submodules?: boolean;
  /** The remote's name. `origin` by default. */
  readonly remote?: string;
  /** Demand a signature, on the commit or the tag, that the owner's keys verify. */
  readonly verify_commit?: boolean;
  /** The name of the user who owns the folder, and as whom git runs. */
  readonly owner?: string;
  /** For basic authentication. */
  readonly username?: string;
  /** For basic authentication. */
  readonly password?: string;
  /** A file on the host with the certificates to trust. */
  readonly ca_file?: string;
  /** `false` accepts any server's certificate. */
  readonly validate_certs?: boolean;
  /** A private SSH key on the host. */
  readonly key_file?: string;
  /** Trust an SSH server's key if none is known for it. */
  readonly accept_new_host_key?: boolean;
  /** Options for ssh -o, such as `Port=2222`. */
  readonly ssh_options?: readonly string[];
};

export type UserGoal = {
  readonly exists?: boolean;
  /** Without it, a new user gets a free one. */
  readonly uid?: number;
  /** The name of the primary group. */
  readonly group?: string;
  /** The other groups. */
  readonly groups?: readonly string[];
  /** The login shell. */
  readonly shell?: string;
  /** The home. A change neither moves nor makes a folder. */
  readonly home?: string;
  /** The GECOS field, which holds the full name. */
  readonly comment?: string;
  /** A hash, or false for none. */
  readonly password?: string | boolean | null;
  /** Whether the password is locked. */
  readonly locked?: boolean;
  /** Whether a new user gets a home. True, but for a system user. */
  readonly create_home?: boolean;
  /** Whether a new user gets a uid from the system's range. */
  readonly system?: boolean;
};

export type GroupGoal = {
  readonly exists?: boolean;
  /** Without it, a new group gets a free one. */
  readonly gid?: number;
  /** Whether a new group gets a gid from the system's range. */
  readonly system?: boolean;
};

export type UidGoal = {
  readonly exists?: boolean;
};

export type GidGoal = {
  readonly exists?: boolean;
};

export type UserActivityGoal = {
  readonly exists?: boolean;
};

export type PackageGoal = {
  readonly exists?: boolean;
  /** The whole version, as the package manager writes it. */
  readonly version?: string | null;
  /** Whether upgrades leave it alone. */
  readonly held?: boolean;
  /** Whether it counts as a mere dependency. A declared package does not. */
  readonly auto?: boolean;
  /** The files that say where packages come from. */
  readonly sources?: readonly string[];
  /** Refresh the index before installing it, however new the index is. */
  readonly refresh?: boolean;
  /** Let its scripts start services as it is installed. */
  readonly start?: boolean;
  /** Remove its configuration with it. */
  readonly purge?: boolean;
  /** How many seconds to wait for another package manager. 120 by default. */
  readonly lock_timeout?: number;
};

export type AptTrialGoal = {
  readonly exists?: boolean;
};

export type DnfTrialGoal = {
  readonly exists?: boolean;
};

export type DebconfGoal = {
  readonly exists?: boolean;
  /** The answer. A list answers a question with several choices. */
  readonly value?: string | boolean | number | readonly string[] | null;
  /** The answer, in place of `value`, if it is secret. */
  readonly password?: string | null;
  /** Whether debconf counts the question as asked. True unless declared. */
  readonly seen?: boolean;
  /** The package that asks. By default, the part of the name before the first "/". */
  readonly package?: string;
};

export type RepositoryGoal = {
  readonly exists?: boolean;
  /** Where it is. */
  readonly url?: string;
  /** For apt: the releases, such as bookworm; or ["./"] for a flat repository. */
  readonly suites?: readonly string[];
  /** For apt: the parts of each suite, such as main. */
  readonly components?: readonly string[];
  /** For apt: the architectures to fetch. By default, the host's. */
  readonly architectures?: readonly string[];
  /** Whether packages come from it. True by default. */
  readonly enabled?: boolean;
  /** Install from it without checking signatures. */
  readonly trusted?: boolean;
  /** Further settings, under the package manager's own names. */
  readonly options?: { readonly [key: string]: string | number };
  /** The whole text of its file, in place of `url` and the settings. */
  readonly definition?: string | null;
  /** For apt: the text of NAME.list, which gives way to the definition. */
  readonly list?: string | null;
  /** The public key that signs it, in ASCII armor. */
  readonly key?: string | null;
  /** A file of the role's that holds the key. */
  readonly key_file?: string;
  /** Where the host downloads the key. It needs `fingerprint`. */
  readonly key_url?: string;
  /** The key's whole fingerprint; of several keys, a list of all. */
  readonly fingerprint?: string | readonly string[] | null;
  /** Fetch its index when it is written, and fail if that does. True by default. */
  readonly verify?: boolean;
};

export type ServiceGoal = {
  readonly exists?: boolean;
  /** Whether it runs. One that waits to be restarted after a crash does not. */
  readonly running?: boolean;
  /** Whether it starts at boot. `enabled-runtime` and `static` count as not enabled. */
  readonly enabled?: boolean;
  /** Whether it is barred from starting. Only `masked: false` lifts a mask. */
  readonly masked?: boolean;
  /** Addresses, with globs. A running service takes up a change in them; a stopped one stays stopped. */
  readonly watch?: readonly string[];
  /** How it takes up a change in what it watches. Without it, `restart`. */
  readonly on_change?: "restart" | "reload";
  /** The files that define it. Filled in by itself. */
  readonly definition?: readonly string[];
};

export type LocaleGoal = {
  readonly exists?: boolean;
};

export type RebootGoal = {
  readonly exists?: boolean;
  /** What the host must boot again for. */
  readonly watch?: readonly string[];
  /** Reboot when a package has left /run/reboot-required or /run/reboot-needed. */
  readonly if_required?: boolean;
  /** Exits with 0 while no reboot is needed, and with 1 when one is. */
  readonly check?: string;
  /** How long the host has to return. Ten minutes unless given. */
  readonly within?: string | number;
  /** Reboots the host, in place of its init's own command. */
  readonly run?: string;
  /** Variables for `check` and `run`. */
  readonly env?: { readonly [key: string]: Json };
  /** Whether the host asks for it. Filled in by itself. */
  readonly due?: boolean;
};

export type PostgresRoleGoal = {
  readonly exists?: boolean;
  /** The password, or its verifier; null for none. */
  readonly password?: string | null;
  /** Whether it may log in. */
  readonly login?: boolean;
  /** Whether it may do anything. */
  readonly superuser?: boolean;
  /** Whether it may make databases. */
  readonly create_database?: boolean;
  /** Whether it may make and change roles. */
  readonly create_role?: boolean;
  /** Whether it has the privileges of the roles that it is a member of. */
  readonly inherit?: boolean;
  /** Whether it may connect for replication. */
  readonly replication?: boolean;
  /** Whether row security passes it by. */
  readonly bypass_rls?: boolean;
  /** How many connections it may have; -1 for any. */
  readonly connection_limit?: number;
  /** Roles to be a member of. */
  readonly member_of?: readonly string[];
};

export type PostgresDatabaseGoal = {
  readonly exists?: boolean;
  /** The role that owns it. */
  readonly owner?: string;
  /** Fixed when it is made. */
  readonly encoding?: "UTF8" | "SQL_ASCII" | "KOI8R" | "KOI8U" | "MULE_INTERNAL" | "EUC_CN" | "EUC_JP" | "EUC_JIS_2004" | "EUC_KR" | "EUC_TW" | "LATIN1" | "LATIN2" | "LATIN3" | "LATIN4" | "LATIN5" | "LATIN6" | "LATIN7" | "LATIN8" | "LATIN9" | "LATIN10" | "ISO_8859_5" | "ISO_8859_6" | "ISO_8859_7" | "ISO_8859_8" | "WIN866" | "WIN874" | "WIN1250" | "WIN1251" | "WIN1252" | "WIN1253" | "WIN1254" | "WIN1255" | "WIN1256" | "WIN1257" | "WIN1258";
  /** Its collation and character classes. Fixed when it is made. */
  readonly locale?: string;
  /** How many connections it takes; -1 for any. */
  readonly connection_limit?: number;
};

export type WebServerGoal = {
  readonly exists?: boolean;
  /** The host names that it answers to; `*.example.com` is any below that. Without any, it answers to all that no other site on its port does. */
  readonly names?: readonly string[];
  /** The port, on every address. */
  readonly port?: number;
  /** The folder whose files it serves. */
  readonly root?: string;
  /** In place of `root`, the HTTP server to pass requests to: `HOST:PORT` or `http://HOST:PORT/PATH`. */
  readonly upstream?: string;
};

export type HostRenameArgs = {
  readonly name: string;
};

export type HostSaveNameArgs = {
  readonly name: string;
};

export type HostClearNameArgs = Record<never, never>;

export type HostSetTimezoneArgs = {
  readonly zone: string;
};

export type HostClearTimezoneArgs = Record<never, never>;

export type HostSetLocaleArgs = {
  readonly locale: string;
  readonly ready?: true;
};

export type HostClearLocaleArgs = Record<never, never>;

export type FileCreateArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly mode?: string;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly type: string;
  readonly content?: string;
};

export type FileWriteArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly mode?: string;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly content: string;
};

export type FileMkdirArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly mode?: string;
  readonly type: string;
  readonly salvage?: string;
};

export type FileLinkArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly target: string;
};

export type FileSetArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly mode?: string;
};

export type FileReplaceWithFileArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly type: string;
  readonly content?: string;
  readonly mode?: string;
};

export type FileReplaceWithDirectoryArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly type: string;
  readonly mode?: string;
  readonly salvage?: string;
};

export type FileReplaceWithLinkArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly type: string;
  readonly target: string;
};

export type FileRemoveArgs = {
  readonly path: string;
};

export type FileRmdirArgs = {
  readonly path: string;
};

export type FileRemoveTreeArgs = {
  readonly path: string;
};

export type LineSetArgs = {
  readonly name: string;
  readonly path: string;
  readonly create?: boolean;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly match?: string;
  readonly before?: string;
  readonly after?: string;
  readonly pick?: Json;
  readonly memory?: { readonly [key: string]: Json };
  readonly line: string;
};

export type LineRemoveArgs = {
  readonly name: string;
  readonly path: string;
  readonly create?: boolean;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly match?: string;
  readonly before?: string;
  readonly after?: string;
  readonly pick?: Json;
  readonly memory?: { readonly [key: string]: Json };
};

export type CommandRunArgs = {
  readonly name: string;
  readonly run: string | readonly Json[];
  readonly check?: string | readonly Json[];
  readonly undo?: string | readonly Json[];
  readonly creates?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly user?: string;
  readonly cwd?: string;
  readonly timeout?: string | number;
  readonly watch?: string;
};

export type CommandRerunArgs = {
  readonly name: string;
  readonly run: string | readonly Json[];
  readonly check?: string | readonly Json[];
  readonly undo?: string | readonly Json[];
  readonly creates?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly user?: string;
  readonly cwd?: string;
  readonly timeout?: string | number;
  readonly watch: string;
};

export type CommandRevertArgs = {
  readonly name: string;
  readonly run?: string | readonly Json[];
  readonly check?: string | readonly Json[];
  readonly undo: string | readonly Json[];
  readonly creates?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly user?: string;
  readonly cwd?: string;
  readonly timeout?: string | number;
};

export type BlockSetArgs = {
  readonly name: string;
  readonly path: string;
  readonly create?: boolean;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly marker?: string;
  readonly marker_begin?: string;
  readonly marker_end?: string;
  readonly before?: string;
  readonly after?: string;
  readonly pick?: Json;
  readonly prepend_newline?: boolean;
  readonly append_newline?: boolean;
  readonly memory?: { readonly [key: string]: Json };
  readonly block?: string;
  readonly marked?: boolean;
};

export type BlockRemoveArgs = {
  readonly name: string;
  readonly path: string;
  readonly create?: boolean;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly marker?: string;
  readonly marker_begin?: string;
  readonly marker_end?: string;
  readonly before?: string;
  readonly after?: string;
  readonly pick?: Json;
  readonly prepend_newline?: boolean;
  readonly append_newline?: boolean;
  readonly memory?: { readonly [key: string]: Json };
};

export type SettingSetArgs = {
  readonly name: string;
  readonly path: string;
  readonly create?: boolean;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly format?: Json;
  readonly section?: string;
  readonly key?: string | readonly Json[];
  readonly separator?: string;
  readonly exclusive?: boolean;
  readonly ignore_case?: boolean;
  readonly whole_section?: boolean;
  readonly among?: string;
  readonly memory?: { readonly [key: string]: Json };
  readonly value?: Json;
};

export type SettingRemoveArgs = {
  readonly name: string;
  readonly path: string;
  readonly create?: boolean;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly format?: Json;
  readonly section?: string;
  readonly key?: string | readonly Json[];
  readonly separator?: string;
  readonly exclusive?: boolean;
  readonly ignore_case?: boolean;
  readonly whole_section?: boolean;
  readonly among?: string;
  readonly memory?: { readonly [key: string]: Json };
};

export type AuthorizedKeySetArgs = {
  readonly name: string;
  readonly user?: string;
  readonly exclusive?: boolean;
  readonly path?: string;
  readonly memory?: { readonly [key: string]: Json };
  readonly key?: string | readonly Json[];
  readonly options?: string;
  readonly comment?: string;
};

export type AuthorizedKeyRemoveArgs = {
  readonly name: string;
  readonly user?: string;
  readonly exclusive?: boolean;
  readonly path?: string;
  readonly memory?: { readonly [key: string]: Json };
};

export type CronSetArgs = {
  readonly name: string;
  readonly minute?: string | number;
  readonly hour?: string | number;
  readonly day?: string | number;
  readonly month?: string | number;
  readonly weekday?: string | number;
  readonly user?: string;
  readonly path?: string;
  readonly variable?: boolean;
  readonly before?: string;
  readonly after?: string;
  readonly pick?: Json;
  readonly alike?: { readonly [key: string]: Json };
  readonly memory?: { readonly [key: string]: Json };
  readonly job?: string;
  readonly schedule?: string;
  readonly disabled?: boolean;
  readonly runs_as?: string;
  readonly marked?: boolean;
  readonly value?: string | number;
};

export type CronRemoveArgs = {
  readonly name: string;
  readonly minute?: string | number;
  readonly hour?: string | number;
  readonly day?: string | number;
  readonly month?: string | number;
  readonly weekday?: string | number;
  readonly user?: string;
  readonly path?: string;
  readonly variable?: boolean;
  readonly before?: string;
  readonly after?: string;
  readonly pick?: Json;
  readonly alike?: { readonly [key: string]: Json };
  readonly memory?: { readonly [key: string]: Json };
};

export type MountSetArgs = {
  readonly name: string;
  readonly live?: boolean;
  readonly persist?: boolean;
  readonly path?: string;
  readonly transient?: { readonly [key: string]: Json };
  readonly nominal?: boolean;
  readonly made?: string;
  readonly memory?: { readonly [key: string]: Json };
  readonly source?: string | null;
  readonly type?: string | null;
  readonly options?: string | null;
  readonly dump?: number | null;
  readonly pass?: number | null;
  readonly mounted?: boolean;
  readonly read_only?: boolean | null;
  readonly nosuid?: boolean | null;
  readonly nodev?: boolean | null;
  readonly noexec?: boolean | null;
};

export type MountRemoveArgs = {
  readonly name: string;
  readonly live?: boolean;
  readonly persist?: boolean;
  readonly path?: string;
  readonly transient?: { readonly [key: string]: Json };
  readonly nominal?: boolean;
  readonly made?: string;
  readonly memory?: { readonly [key: string]: Json };
};

export type SysctlSetArgs = {
  readonly name: string;
  readonly path?: string;
  readonly live?: boolean;
  readonly persist?: boolean;
  readonly memory?: { readonly [key: string]: Json };
  readonly value?: string | number | null;
  readonly running?: string;
};

export type SysctlWriteArgs = {
  readonly name: string;
  readonly path?: string;
  readonly live?: boolean;
  readonly persist?: boolean;
  readonly memory?: { readonly [key: string]: Json };
  readonly value: string | number | null;
};

export type SysctlRemoveArgs = {
  readonly name: string;
  readonly path?: string;
  readonly live?: boolean;
  readonly persist?: boolean;
  readonly memory?: { readonly [key: string]: Json };
};

export type DirectoryTreeSweepArgs = {
  readonly exact?: boolean;
  readonly exclude?: readonly Json[];
  readonly owner?: string | number;
  readonly group?: string | number;
  readonly mode?: string;
  readonly directory_mode?: string;
  readonly recurse?: boolean;
  readonly path: string;
  readonly declared?: readonly Json[];
  readonly salvage?: string;
  readonly key: string;
  readonly swept: string;
  readonly files?: string;
};

export type DirectoryTreeWithdrawArgs = {
  readonly key: string;
  readonly path: string;
};

export type DownloadFetchArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly mode?: string;
  readonly validate?: string;
  readonly env?: { readonly [key: string]: Json };
  readonly url: string;
  readonly checksum: string;
  readonly username?: string;
  readonly password?: string;
  readonly ca_file?: string;
  readonly validate_certs?: boolean;
  readonly headers?: { readonly [key: string]: Json };
  readonly client_cert?: string;
  readonly client_key?: string;
  readonly proxy?: string;
  readonly timeout?: string | number;
};

export type DownloadSetArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly mode?: string;
};

export type DownloadPutBackArgs = {
  readonly path: string;
  readonly owner?: string;
  readonly group?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly mode?: string;
  readonly content: string;
  readonly returning: string;
};

export type DownloadRemoveArgs = {
  readonly path: string;
};

export type ArchiveUnpackArgs = {
  readonly path: string;
  readonly from?: string;
  readonly url?: string;
  readonly checksum?: string;
  readonly username?: string;
  readonly password?: string;
  readonly ca_file?: string;
  readonly validate_certs?: boolean;
  readonly headers?: { readonly [key: string]: Json };
  readonly client_cert?: string;
  readonly client_key?: string;
  readonly proxy?: string;
  readonly timeout?: string | number;
  readonly strip_components?: number;
  readonly include?: readonly Json[];
  readonly exclude?: readonly Json[];
  readonly preserve?: readonly Json[];
  readonly outside_links?: boolean;
  readonly as_packed?: boolean;
  readonly owner?: string | number;
  readonly group?: string | number;
  readonly mode?: string;
  readonly directory_mode?: string;
  readonly salvage?: string;
  readonly key: string;
  readonly unpacked: string;
  readonly archives?: string;
  readonly sha256?: string;
};

export type ArchiveSendArgs = {
  readonly path: string;
  readonly from?: string;
  readonly url?: string;
  readonly checksum?: string;
  readonly username?: string;
  readonly password?: string;
  readonly ca_file?: string;
  readonly validate_certs?: boolean;
  readonly headers?: { readonly [key: string]: Json };
  readonly client_cert?: string;
  readonly client_key?: string;
  readonly proxy?: string;
  readonly timeout?: string | number;
  readonly strip_components?: number;
  readonly include?: readonly Json[];
  readonly exclude?: readonly Json[];
  readonly preserve?: readonly Json[];
  readonly outside_links?: boolean;
  readonly as_packed?: boolean;
  readonly owner?: string | number;
  readonly group?: string | number;
  readonly mode?: string;
  readonly directory_mode?: string;
  readonly salvage?: string;
  readonly key: string;
  readonly unpacked: string;
  readonly archives?: string;
  readonly sha256?: string;
  readonly content: string;
};

export type ArchiveWithdrawArgs = {
  readonly key: string;
  readonly path: string;
};

export type GitCloneArgs = {
  readonly update?: boolean;
  readonly force?: boolean;
  readonly depth?: number;
  readonly single_branch?: boolean;
  readonly refspec?: string;
  readonly submodules?: boolean;
  readonly remote?: string;
  readonly verify_commit?: boolean;
  readonly owner?: string;
  readonly username?: string;
  readonly password?: string;
  readonly ca_file?: string;
  readonly validate_certs?: boolean;
  readonly key_file?: string;
  readonly accept_new_host_key?: boolean;
  readonly ssh_options?: readonly Json[];
  readonly salvage?: string;
  readonly path: string;
  readonly repository: string;
  readonly version: string;
};

export type GitCheckOutArgs = {
  readonly update?: boolean;
  readonly force?: boolean;
  readonly depth?: number;
  readonly single_branch?: boolean;
  readonly refspec?: string;
  readonly submodules?: boolean;
  readonly remote?: string;
  readonly verify_commit?: boolean;
  readonly owner?: string;
  readonly username?: string;
  readonly password?: string;
  readonly ca_file?: string;
  readonly validate_certs?: boolean;
  readonly key_file?: string;
  readonly accept_new_host_key?: boolean;
  readonly ssh_options?: readonly Json[];
  readonly salvage?: string;
  readonly path: string;
  readonly repository: string;
  readonly version: string;
};

export type GitRemoveArgs = {
  readonly path: string;
};

export type UserCreateArgs = {
  readonly name: string;
  readonly uid?: number;
  readonly group?: string;
  readonly groups?: readonly string[];
  readonly shell?: string;
  readonly home?: string;
  readonly comment?: string;
  readonly password?: string | boolean | null;
  readonly locked?: boolean;
  readonly system?: boolean;
  readonly create_home?: boolean;
};

export type UserModifyArgs = {
  readonly name: string;
  readonly shell?: string;
  readonly comment?: string;
};

export type UserSetPasswordArgs = {
  readonly name: string;
  readonly password?: string | boolean | null;
  readonly locked?: boolean;
};

export type UserSetUidArgs = {
  readonly name: string;
  readonly uid: number;
};

export type UserSetGroupArgs = {
  readonly name: string;
  readonly group: string;
};

export type UserSetHomeArgs = {
  readonly name: string;
  readonly home: string;
};

export type UserJoinArgs = {
  readonly name: string;
  readonly groups: readonly string[];
};

export type UserLeaveArgs = {
  readonly name: string;
  readonly groups: readonly string[];
};

export type UserSetGroupsArgs = {
  readonly name: string;
  readonly groups: readonly string[];
};

export type UserRemoveArgs = {
  readonly name: string;
};

export type GroupCreateArgs = {
  readonly name: string;
  readonly gid?: number;
  readonly system?: boolean;
};

export type GroupSetGidArgs = {
  readonly name: string;
  readonly gid: number;
};

export type GroupRemoveArgs = {
  readonly name: string;
};

export type PackageInstallArgs = {
  readonly name: string;
  readonly lock_timeout?: number;
  readonly held?: boolean;
  readonly auto?: boolean;
  readonly sources?: string;
  readonly refresh?: boolean;
  readonly salvage?: string;
  readonly version?: string;
  readonly start?: boolean;
};

export type PackageSetVersionArgs = {
  readonly name: string;
  readonly lock_timeout?: number;
  readonly held?: boolean;
  readonly auto?: boolean;
  readonly sources?: string;
  readonly refresh?: boolean;
  readonly salvage?: string;
  readonly version: string;
  readonly declares_hold?: boolean;
};

export type PackageRemoveArgs = {
  readonly name: string;
  readonly lock_timeout?: number;
  readonly purge?: boolean;
};

export type PackageMarkArgs = {
  readonly name: string;
  readonly lock_timeout?: number;
  readonly held?: boolean;
  readonly auto?: boolean;
};

export type PackageRefreshArgs = {
  readonly name: string;
  readonly lock_timeout?: number;
  readonly sources: string;
};

export type DebconfAnswerArgs = {
  readonly question: string;
  readonly package?: string;
  readonly value?: string | null;
  readonly password?: string | null;
  readonly seen?: boolean;
};

export type DebconfResetArgs = {
  readonly question: string;
  readonly package?: string;
};

export type RepositoryWriteArgs = {
  readonly name: string;
  readonly definition?: string | null;
  readonly list?: string | null;
  readonly key?: string | null;
  readonly fingerprint?: string | null;
  readonly key_url?: string;
  readonly verify?: boolean;
  readonly salvage?: string;
};

export type RepositoryRemoveArgs = {
  readonly name: string;
};

export type ServiceStartArgs = {
  readonly name: string;
  readonly watch?: string;
};

export type ServiceStopArgs = {
  readonly name: string;
  readonly watch?: string;
};

export type ServiceRestartArgs = {
  readonly name: string;
  readonly watch: string;
  readonly on_change: "restart";
};

export type ServiceReloadArgs = {
  readonly name: string;
  readonly watch: string;
  readonly on_change: "reload";
};

export type ServiceSkipRestartArgs = {
  readonly name: string;
  readonly watch: string;
};

export type ServiceEnableArgs = {
  readonly name: string;
};

export type ServiceDisableArgs = {
  readonly name: string;
};

export type ServiceMaskArgs = {
  readonly name: string;
  readonly running?: boolean;
  readonly enabled?: boolean;
};

export type ServiceUnmaskArgs = {
  readonly name: string;
};

export type LocaleGenerateArgs = {
  readonly name: string;
};

export type LocaleRemoveArgs = {
  readonly name: string;
};

export type RebootBootArgs = {
  readonly name: string;
  readonly watch?: string;
  readonly within?: string | number;
  readonly run?: string;
  readonly env?: { readonly [key: string]: Json };
};

export type PostgresRoleCreateArgs = {
  readonly name: string;
  readonly login?: boolean;
  readonly superuser?: boolean;
  readonly create_database?: boolean;
  readonly create_role?: boolean;
  readonly inherit?: boolean;
  readonly replication?: boolean;
  readonly bypass_rls?: boolean;
  readonly connection_limit?: number;
  readonly password?: string | null;
  readonly member_of?: readonly string[];
};

export type PostgresRoleAlterArgs = {
  readonly name: string;
  readonly login?: boolean;
  readonly superuser?: boolean;
  readonly create_database?: boolean;
  readonly create_role?: boolean;
  readonly inherit?: boolean;
  readonly replication?: boolean;
  readonly bypass_rls?: boolean;
  readonly connection_limit?: number;
};

export type PostgresRoleSetPasswordArgs = {
  readonly name: string;
  readonly password: string | null;
};

export type PostgresRoleJoinArgs = {
  readonly name: string;
  readonly member_of: readonly string[];
};

export type PostgresRoleLeaveArgs = {
  readonly name: string;
  readonly member_of: readonly string[];
};

export type PostgresRoleSetMembershipsArgs = {
  readonly name: string;
  readonly member_of: readonly string[];
};

export type PostgresRoleDropArgs = {
  readonly name: string;
};

export type PostgresDatabaseCreateArgs = {
  readonly name: string;
  readonly owner?: string;
  readonly encoding?: "UTF8" | "SQL_ASCII" | "KOI8R" | "KOI8U" | "MULE_INTERNAL" | "EUC_CN" | "EUC_JP" | "EUC_JIS_2004" | "EUC_KR" | "EUC_TW" | "LATIN1" | "LATIN2" | "LATIN3" | "LATIN4" | "LATIN5" | "LATIN6" | "LATIN7" | "LATIN8" | "LATIN9" | "LATIN10" | "ISO_8859_5" | "ISO_8859_6" | "ISO_8859_7" | "ISO_8859_8" | "WIN866" | "WIN874" | "WIN1250" | "WIN1251" | "WIN1252" | "WIN1253" | "WIN1254" | "WIN1255" | "WIN1256" | "WIN1257" | "WIN1258";
  readonly locale?: string;
  readonly connection_limit?: number;
};

export type PostgresDatabaseSetOwnerArgs = {
  readonly name: string;
  readonly owner: string;
};

export type PostgresDatabaseSetConnectionLimitArgs = {
  readonly name: string;
  readonly connection_limit: number;
};

export type PostgresDatabaseDropArgs = {
  readonly name: string;
};

declare global {
  namespace Ordain {
    interface States {
      host: HostState;
      tool: ToolState;
      file: FileState;
      line: LineState;
      command: CommandState;
      output: OutputState;
      block: BlockState;
      setting: SettingState;
      authorized_key: AuthorizedKeyState;
      cron: CronState;
      mount: MountState;
      sysctl: SysctlState;
      directory_tree: DirectoryTreeState;
      download: DownloadState;
      archive: ArchiveState;
      git: GitState;
      user: UserState;
      group: GroupState;
      uid: UidState;
      gid: GidState;
      user_activity: UserActivityState;
      package: PackageState;
      apt_trial: AptTrialState;
      dnf_trial: DnfTrialState;
      debconf: DebconfState;
      repository: RepositoryState;
      service: ServiceState;
      locale: LocaleState;
      reboot: RebootState;
      postgres_role: PostgresRoleState;
      postgres_database: PostgresDatabaseState;
      web_server: WebServerState;
    }
    interface Goals {
      host: HostGoal;
      tool: ToolGoal;
      file: FileGoal;
      line: LineGoal;
      command: CommandGoal;
      output: OutputGoal;
      block: BlockGoal;
      setting: SettingGoal;
      authorized_key: AuthorizedKeyGoal;
      cron: CronGoal;
      mount: MountGoal;
      sysctl: SysctlGoal;
      directory_tree: DirectoryTreeGoal;
      download: DownloadGoal;
      archive: ArchiveGoal;
      git: GitGoal;
      user: UserGoal;
      group: GroupGoal;
      uid: UidGoal;
      gid: GidGoal;
      user_activity: UserActivityGoal;
      package: PackageGoal;
      apt_trial: AptTrialGoal;
      dnf_trial: DnfTrialGoal;
      debconf: DebconfGoal;
      repository: RepositoryGoal;
      service: ServiceGoal;
      locale: LocaleGoal;
      reboot: RebootGoal;
      postgres_role: PostgresRoleGoal;
      postgres_database: PostgresDatabaseGoal;
      web_server: WebServerGoal;
    }
    interface Actions {
      "host.rename": HostRenameArgs;
      "host.save_name": HostSaveNameArgs;
      "host.clear_name": HostClearNameArgs;
      "host.set_timezone": HostSetTimezoneArgs;
      "host.clear_timezone": HostClearTimezoneArgs;
      "host.set_locale": HostSetLocaleArgs;
      "host.clear_locale": HostClearLocaleArgs;
      "file.create": FileCreateArgs;
      "file.write": FileWriteArgs;
      "file.mkdir": FileMkdirArgs;
      "file.link": FileLinkArgs;
      "file.set": FileSetArgs;
      "file.replace_with_file": FileReplaceWithFileArgs;
      "file.replace_with_directory": FileReplaceWithDirectoryArgs;
      "file.replace_with_link": FileReplaceWithLinkArgs;
      "file.remove": FileRemoveArgs;
      "file.rmdir": FileRmdirArgs;
      "file.remove_tree": FileRemoveTreeArgs;
      "line.set": LineSetArgs;
      "line.remove": LineRemoveArgs;
      "command.run": CommandRunArgs;
      "command.rerun": CommandRerunArgs;
      "command.revert": CommandRevertArgs;
      "block.set": BlockSetArgs;
      "block.remove": BlockRemoveArgs;
      "setting.set": SettingSetArgs;
      "setting.remove": SettingRemoveArgs;
      "authorized_key.set": AuthorizedKeySetArgs;
      "authorized_key.remove": AuthorizedKeyRemoveArgs;
      "cron.set": CronSetArgs;
      "cron.remove": CronRemoveArgs;
      "mount.set": MountSetArgs;
      "mount.remove": MountRemoveArgs;
      "sysctl.set": SysctlSetArgs;
      "sysctl.write": SysctlWriteArgs;
      "sysctl.remove": SysctlRemoveArgs;
      "directory_tree.sweep": DirectoryTreeSweepArgs;
      "directory_tree.withdraw": DirectoryTreeWithdrawArgs;
      "download.fetch": DownloadFetchArgs;
      "download.set": DownloadSetArgs;
      "download.put_back": DownloadPutBackArgs;
      "download.remove": DownloadRemoveArgs;
      "archive.unpack": ArchiveUnpackArgs;
      "archive.send": ArchiveSendArgs;
      "archive.withdraw": ArchiveWithdrawArgs;
      "git.clone": GitCloneArgs;
      "git.check_out": GitCheckOutArgs;
      "git.remove": GitRemoveArgs;
      "user.create": UserCreateArgs;
      "user.modify": UserModifyArgs;
      "user.set_password": UserSetPasswordArgs;
      "user.set_uid": UserSetUidArgs;
      "user.set_group": UserSetGroupArgs;
      "user.set_home": UserSetHomeArgs;
      "user.join": UserJoinArgs;
      "user.leave": UserLeaveArgs;
      "user.set_groups": UserSetGroupsArgs;
      "user.remove": UserRemoveArgs;
      "group.create": GroupCreateArgs;
      "group.set_gid": GroupSetGidArgs;
      "group.remove": GroupRemoveArgs;
      "package.install": PackageInstallArgs;
      "package.set_version": PackageSetVersionArgs;
      "package.remove": PackageRemoveArgs;
      "package.mark": PackageMarkArgs;
      "package.refresh": PackageRefreshArgs;
      "debconf.answer": DebconfAnswerArgs;
      "debconf.reset": DebconfResetArgs;
      "repository.write": RepositoryWriteArgs;
      "repository.remove": RepositoryRemoveArgs;
      "service.start": ServiceStartArgs;
      "service.stop": ServiceStopArgs;
      "service.restart": ServiceRestartArgs;
      "service.reload": ServiceReloadArgs;
      "service.skip_restart": ServiceSkipRestartArgs;
      "service.enable": ServiceEnableArgs;
      "service.disable": ServiceDisableArgs;
      "service.mask": ServiceMaskArgs;
      "service.unmask": ServiceUnmaskArgs;
      "locale.generate": LocaleGenerateArgs;
      "locale.remove": LocaleRemoveArgs;
      "reboot.boot": RebootBootArgs;
      "postgres_role.create": PostgresRoleCreateArgs;
      "postgres_role.alter": PostgresRoleAlterArgs;
      "postgres_role.set_password": PostgresRoleSetPasswordArgs;
      "postgres_role.join": PostgresRoleJoinArgs;
      "postgres_role.leave": PostgresRoleLeaveArgs;
      "postgres_role.set_memberships": PostgresRoleSetMembershipsArgs;
      "postgres_role.drop": PostgresRoleDropArgs;
      "postgres_database.create": PostgresDatabaseCreateArgs;
      "postgres_database.set_owner": PostgresDatabaseSetOwnerArgs;
      "postgres_database.set_connection_limit": PostgresDatabaseSetConnectionLimitArgs;
      "postgres_database.drop": PostgresDatabaseDropArgs;
    }
  }
}
