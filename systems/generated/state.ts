// Generated from the built-in systems by `npm run generate`. Do not edit.

export interface HostState {
  exists?: boolean;
  system?: string | null;
  kernel?: string | null;
  kernel_version?: string | null;
  architecture?: string | null;
  machine?: string | null;
  pkg_mgr?: string | null;
  service_mgr?: string | null;
  user_mgr?: string | null;
  fqdn?: string | null;
  domain?: string | null;
  hostname?: string | null;
  nodename?: string | null;
  static_hostname?: string | null;
  timezone?: string | null;
  locale?: string | null;
  locale_ready?: boolean | null;
  os_family?: string | null;
  distribution?: string | null;
  distribution_version?: string | null;
  distribution_major_version?: string | null;
  distribution_release?: string | null;
  user_id?: string | null;
  user_group?: string | null;
  user_dir?: string | null;
  user_shell?: string | null;
  machine_id?: string | null;
  virtualization_type?: string | null;
  virtualization_role?: string | null;
  user_uid?: number | null;
  user_gid?: number | null;
  memtotal_mb?: number | null;
  swaptotal_mb?: number | null;
  processor_vcpus?: number | null;
  processor_count?: number | null;
  processor_cores?: number | null;
  processor_nproc?: number | null;
  fips?: boolean | null;
  is_image?: boolean | null;
  all_ipv4_addresses?: string[] | null;
  all_ipv6_addresses?: string[] | null;
  default_ipv4?: {
    [k: string]: unknown;
  } | null;
  dns?: {
    [k: string]: unknown;
  } | null;
  selinux?: {
    [k: string]: unknown;
  } | null;
  env?: {
    [k: string]: unknown;
  } | null;
  lsb?: {
    [k: string]: unknown;
  } | null;
  memfree_mb?: number | null;
  swapfree_mb?: number | null;
  date_time?: {
    [k: string]: unknown;
  } | null;
  memory_mb?: {
    [k: string]: unknown;
  } | null;
  default_ipv6?: {
    [k: string]: unknown;
  } | null;
  mounts?:
    | {
        [k: string]: unknown;
      }[]
    | null;
  interfaces?: string[] | null;
  by_interface?: {
    [k: string]: unknown;
  } | null;
}

export interface ToolState {
  exists?: boolean;
  path?: string | null;
}

export interface FileState {
  exists?: boolean;
  type?: ('file' | 'directory' | 'link' | 'other') | null;
  content?: string | null;
  target?: (string | null) | null;
  owner?: (string | number) | null;
  group?: (string | number) | null;
  uid?: number | null;
  gid?: number | null;
  mode?: (string | null) | null;
  resolved?: string | null;
  entries?: string[] | null;
  holds?: string | null;
}

export interface LineState {
  exists?: boolean;
  line?: string | null;
}

export interface CommandState {
  exists?: boolean;
}

export interface OutputState {
  exists?: boolean;
  rc?: number | null;
  stdout?: string | null;
  stderr?: string | null;
  stdout_lines?: string[] | null;
  stderr_lines?: string[] | null;
}

export interface BlockState {
  exists?: boolean;
  block?: string | null;
  marked?: boolean | null;
}

export interface SettingState {
  exists?: boolean;
  value?: {
    [k: string]: unknown;
  } | null;
}

export interface AuthorizedKeyState {
  exists?: boolean;
  key?: (string | string[]) | null;
  options?: string | null;
  comment?: string | null;
}

export interface CronState {
  exists?: boolean;
  job?: string | null;
  schedule?: string | null;
  disabled?: boolean | null;
  value?: (string | number) | null;
  runs_as?: string | null;
  marked?: boolean | null;
}

export interface MountState {
  exists?: boolean;
  source?: (string | null) | null;
  type?: (string | null) | null;
  options?: (string | null) | null;
  dump?: (number | null) | null;
  pass?: (number | null) | null;
  mounted?: boolean | null;
  read_only?: (boolean | null) | null;
  nosuid?: (boolean | null) | null;
  nodev?: (boolean | null) | null;
  noexec?: (boolean | null) | null;
}

export interface SysctlState {
  exists?: boolean;
  value?: (string | number | null) | null;
  running?: string | null;
}

export interface DirectoryTreeState {
  exists?: boolean;
  swept?: string | null;
}

export interface DownloadState {
  exists?: boolean;
  owner?: (string | number) | null;
  group?: (string | number) | null;
  uid?: number | null;
  gid?: number | null;
  mode?: (string | null) | null;
  content?: string | null;
  resolved?: string | null;
}

export interface ArchiveState {
  exists?: boolean;
  content?: string | null;
  unpacked?: string | null;
  sha256?: string | null;
}

export interface GitState {
  exists?: boolean;
  repository?: string | null;
  version?: string | null;
  commit?: string | null;
  branch?: string | null;
  in_the_way?: string | null;
  holds?: string | null;
}

export interface UserState {
  exists?: boolean;
  uid?: number | null;
  group?: string | null;
  groups?: string[] | null;
  shell?: string | null;
  home?: string | null;
  comment?: string | null;
  password?: (string | boolean | null) | null;
  locked?: boolean | null;
  local?: boolean | null;
}

export interface GroupState {
  exists?: boolean;
  gid?: number | null;
  local?: boolean | null;
  declared?: boolean | null;
  members?: string[] | null;
  primary_for?: string[] | null;
}

export interface UidState {
  exists?: boolean;
  taken_by?: string[] | null;
}

export interface GidState {
  exists?: boolean;
  taken_by?: string[] | null;
}

export interface UserActivityState {
  exists?: boolean;
  uid?: string | null;
  private_group?: boolean | null;
  homeless?: boolean | null;
  services?: string[] | null;
  processes?: string[] | null;
}

export interface PackageState {
  exists?: boolean;
  version?: (string | null) | null;
  held?: boolean | null;
  auto?: boolean | null;
  provider?: string | null;
}

export interface AptTrialState {
  exists?: boolean;
  refusal?: string | null;
  unavailable?: string | null;
  is_held?: boolean | null;
  index_is_current?: boolean | null;
  displaces?: string[] | null;
  takes_along?: string[] | null;
  deletes?: string[] | null;
}

export interface DnfTrialState {
  exists?: boolean;
  refusal?: string | null;
  unavailable?: string | null;
  is_held?: boolean | null;
  index_is_current?: boolean | null;
  displaces?: string[] | null;
  takes_along?: string[] | null;
  deletes?: string[] | null;
}

export interface DebconfState {
  exists?: boolean;
  value?: (string | boolean | number | string[] | null) | null;
  password?: (string | null) | null;
  seen?: boolean | null;
}

export interface RepositoryState {
  exists?: boolean;
  definition?: (string | null) | null;
  list?: (string | null) | null;
  key?: string | null;
  fingerprint?: (string | string[] | null) | null;
}

export interface ServiceState {
  exists?: boolean;
  running?: boolean | null;
  enabled?: boolean | null;
  masked?: boolean | null;
  defined_in?: string | null;
  user?: string | null;
  group?: string | null;
  triggered_by?: string[] | null;
  cannot_start?: string | null;
  cannot_stop?: string | null;
  cannot_reload?: string | null;
  cannot_enable?: string | null;
  cannot_disable?: string | null;
  cannot_mask?: string | null;
}

export interface LocaleState {
  exists?: boolean;
}

export interface RebootState {
  exists?: boolean;
  due?: boolean | null;
}

export interface PostgresRoleState {
  exists?: boolean;
  password?: (string | null) | null;
  login?: boolean | null;
  superuser?: boolean | null;
  create_database?: boolean | null;
  create_role?: boolean | null;
  inherit?: boolean | null;
  replication?: boolean | null;
  bypass_rls?: boolean | null;
  connection_limit?: number | null;
  member_of?: string[] | null;
  owns?: string[] | null;
  objects_in?: string[] | null;
}

export interface PostgresDatabaseState {
  exists?: boolean;
  owner?: string | null;
  encoding?:
    | (
        | 'UTF8'
        | 'SQL_ASCII'
        | 'KOI8R'
        | 'KOI8U'
        | 'MULE_INTERNAL'
        | 'EUC_CN'
        | 'EUC_JP'
        | 'EUC_JIS_2004'
        | 'EUC_KR'
        | 'EUC_TW'
        | 'LATIN1'
        | 'LATIN2'
        | 'LATIN3'
        | 'LATIN4'
        | 'LATIN5'
        | 'LATIN6'
        | 'LATIN7'
        | 'LATIN8'
        | 'LATIN9'
        | 'LATIN10'
        | 'ISO_8859_5'
        | 'ISO_8859_6'
        | 'ISO_8859_7'
        | 'ISO_8859_8'
        | 'WIN866'
        | 'WIN874'
        | 'WIN1250'
        | 'WIN1251'
        | 'WIN1252'
        | 'WIN1253'
        | 'WIN1254'
        | 'WIN1255'
        | 'WIN1256'
        | 'WIN1257'
        | 'WIN1258'
      )
    | null;
  locale?: string | null;
  connection_limit?: number | null;
}

export interface WebServerState {
  exists?: boolean;
  names?: string[] | null;
  port?: number | null;
  root?: string | null;
  upstream?: string | null;
}
