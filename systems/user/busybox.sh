# shellcheck shell=sh disable=SC2154,SC2016
# Changes to the account $name, by editing the files. BusyBox has no usermod, and some builds have no adduser.
# Values reach awk in its environment, so they are neither code nor arguments.

has_group() { ENTRY=$1 awk -F: '$1 "" == ENVIRON["ENTRY"] || $3 "" == ENVIRON["ENTRY"] { found = 1 } END { exit !found }' /etc/group; }
user_default() { case $1 in HOME) echo /home ;; SKEL) echo /etc/skel ;; esac }
today() { echo $(($(date +%s) / 86400)); }

remove_tree() {
  [ -e "$1" ] || [ -L "$1" ] || return 0
  find "$1" -xdev ! -type d -exec rm -f {} +
  [ ! -d "$1" ] || find "$1" -xdev -depth -type d -exec rmdir {} +
}

list_tree() { [ ! -d "$1" ] || (cd "$1" && find . -mindepth 1 -exec stat -c '%N %F' {} + | sort); }
same_tree() { [ "$(list_tree "$1")" = "$(list_tree "$2")" ] && { [ ! -d "$1" ] || diff -rq "$1" "$2"; }; }

# edit DATABASE PROGRAM: passes the file through awk, if the host has it. `mine` is true on the account's own line.
edit() {
  live=/etc/$1
  [ -f "$live" ] || return 0
  lock_database "$live"
  edited=$(awk -F: -v OFS=: "$LISTS"'
    { mine = $1 "" == ENVIRON["name"] }'"$2" "$live" && echo .)
  store_database "$live" "${edited%.}"
}

# append DATABASE LINE
append() {
  [ ! -f "/etc/$1" ] || [ -z "$(field_of "/etc/$1" 1 "$name")" ] || { echo "/etc/$1 has $name already" >&2 && return 1; }
  export LINE="$2"
  edit "$1" '{ print } END { print ENVIRON["LINE"] }'
}

# free_number FILES [NUMBER...]: one that neither those files nor the list holds. It counts on from the last in use, so
# that a new account does not inherit the files of one that has gone; a system account counts down.
free_number() {
  files=$1
  shift
  # shellcheck disable=SC2086
  printf '%s\n' "$@" | awk -F: -v of_system="${system-}" '
    NF == 1 { taken[$1 + 0] }
    NF > 1 { taken[$3 + 0]; if ($3 >= 1000 && $3 < 60000 && $3 + 0 > highest) highest = $3 + 0 }
    END {
      step = of_system == "true" ? -1 : 1
      for (number = step < 0 ? 999 : highest ? highest + 1 : 1000; number in taken; ) number += step
      if (number < 100 || number > 60000) { print "no number is free" >"/dev/stderr"; exit 1 }
      print number
    }' - $files
}

# add_group GID [NUMBER...]: with an empty GID, it gets a free one that is none of the numbers.
add_group() {
  given=$1
  shift
  [ -n "$given" ] || given=$(free_number /etc/group "$@")
  append group "$name:x:$given:"
  append gshadow "$name:!::"
}

delete_group() { for database in group gshadow; do edit "$database" '!mine'; done; }

# add_user [NUMBER...]: a uid that it chooses is none of the numbers.
add_user() {
  number=${uid:-$(free_number '/etc/passwd /etc/group' "$@")}
  if [ -n "$private_group" ]; then
    if has_group "$number"; then add_group ''; else add_group "$number"; fi
  fi
  primary=$(field_of /etc/group 3 "${group:-$name}")
  [ -n "$primary" ] || { echo "/etc/group has no ${group:-$name}" >&2 && return 1; }
  folder=${home:-/home/$name}
  if [ "${system-}" = true ]; then usual=/bin/false; else usual=/bin/sh; fi
  if [ -f /etc/shadow ]; then mark=x; else mark='!'; fi
  append shadow "$name:!:$(today):0:99999:7:::"
  append passwd "$name:$mark:$number:$primary:${comment-}:$folder:${shell-$usual}"
  [ -z "$listed" ] || join_groups
  [ -f "$ORDAIN_SAVED/new-home" ] || return 0
  mkdir "$folder"
  [ ! -d /etc/skel ] || cp -a /etc/skel/. "$folder"
  chmod 755 "$folder"
  chown -hR "$number:$primary" "$folder"
}

delete_user() {
  for database in passwd shadow subuid subgid; do edit "$database" '!mine'; done
  export listed=''
  set_groups
  edit gshadow 'NF == 4 { $3 = without($3, ENVIRON["name"]) } { print }'
}

modify_user() {
  edit passwd '
    mine && ("comment" in ENVIRON) { $5 = ENVIRON["comment"] }
    mine && ("home" in ENVIRON) { $6 = ENVIRON["home"] }
    mine && ("shell" in ENVIRON) { $7 = ENVIRON["shell"] }
    { print }'
}

store_hash() {
  [ -f /etc/shadow ] || { echo 'a password is kept in /etc/shadow, and this host has none' >&2 && return 1; }
  TODAY=$(today)
  export HASH="$1" TODAY
  edit shadow 'mine { $2 = ENVIRON["HASH"]; $3 = ENVIRON["TODAY"] } { print }'
}

# edit_members JOINS LEAVES: awk's tests for a group, in which `named` says whether $listed has it.
edit_members() {
  for database in group gshadow; do
    edit "$database" '
      { named = has(ENVIRON["listed"], $1); member = ENVIRON["name"] }
      NF == 4 && '"$1"' { $4 = with($4, member) }
      NF == 4 && '"$2"' { $4 = without($4, member) }
      { print }'
  done
}

join_groups() { edit_members named 0; }
leave_groups() { edit_members 0 named; }
set_groups() { edit_members named '!named'; }
