import { braced } from './jinja.ts';

export const LOGIN_FOLDER = 'login_folder';
export const CHANGED_MODE = 'changed_mode';
export const BEYOND_TREE = 'beyond_tree';
export const LOOSE_KEYS = 'loose_keys';
export const NEW_PARENT = 'new_parent';

/** Defaults that a role gets where it reads them. */
export const SUPPLIED: ReadonlyMap<string, string> = new Map([
  // Where Ansible starts a command: sudo does not leave the home of the user who logged in.
  [
    LOGIN_FOLDER,
    braced(
      "playbook_dir if ansible_connection | default('') == 'local' else query('.user[$name].home', name=facts.env.SUDO_USER) if facts.env.SUDO_USER is defined else facts.user_dir",
    ),
  ],
  // A parent that has the attributes already counts too, so that its goal stays once it is made.
  [
    NEW_PARENT,
    `.file[$path] as $now | [$path
| select(any($made | flatten[]; . + "/" | startswith($path + "/")) | not)
| select($now == null or $now.type == "directory" and all($attributes | to_entries[];
  IN("\\(.value)", "0\\(.value)"; $now[.key], "\\($now[{owner: "uid", group: "gid"}[.key] // .key])")))]
`,
  ],
  // `digits` has a word for each digit of a mode, with what 0 to 7 become.
  [
    CHANGED_MODE,
    `.file[$path] | if .type == "link" then error("the mode behind a link is not known") else .mode // $fresh end
| [split(""), ($digits | split(" "))] as [$old, $new] | [range(4) as $at | $new[$at] | split("")[$old[$at] | tonumber]] | add
`,
  ],
  // Prints the links and mount points in $top through which Ansible's `recurse` would change something.
  [
    BEYOND_TREE,
    `cd -P "$top" 2>/dev/null || exit 0
top=$PWD
case $mode in *[!0-7]*) set -- -print ;; *)
  set -- ! "(" -name "*" \${owner:+-user "$owner"} \${group:+-group "$group"} \${mode:+-perm "$mode"} ")" ;;
esac
{
  [ "$follow" = False ] || find "$top" -type l
  cut -d " " -f 2 /proc/self/mounts | grep -F "$top/" | sed 's/\\\\040/ /g; s|$|/.|'
} 2>/dev/null | while IFS= read -r way; do
  case $way in "$top"/*) [ -e "$way" ] || continue ;; *) continue ;; esac
  [ ! -L "$way" ] || case $(readlink -f "$way")/ in "$top"/*) continue ;; esac
  [ -z "$(find -L "$way" "$@" 2>&1 | head -n 1)" ] || printf '%s\\n' "$way"
done
`,
  ],
  // Prints the file of an account's keys, and its folder, if they are not as Ansible leaves them.
  [
    LOOSE_KEYS,
    `gid=$(id -g -- "$account") || exit 0
[ -n "$keys" ] || keys=$(getent passwd "$account" | cut -d : -f 6)/.ssh/authorized_keys
loose() { find -H "$1" -prune ! "(" -user "$account" -group "$gid" -perm "$2" ")"; }
[ "$manage_dir" = False ] || loose "$(dirname "$keys")" 700
loose "$keys" 600
`,
  ],
  [
    'ansible_python_version',
    braced("query('.output[$key].stdout', key={'run': 'python3 -V || python -V 2>&1'} | to_json).split() | last"),
  ],
]);
