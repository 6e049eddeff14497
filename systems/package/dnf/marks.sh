# shellcheck shell=sh disable=SC2154,SC2086,SC2046
# A hold is a name among the excludes of dnf.conf, which needs no plugin.

save_marks() {
  list_packages >"$SAVED/packages"
  names_of "$@" >"$SAVED/touched"
  list_automatic >"$SAVED/auto"
  printf '%s\n' "$DNF_CONF" "$VERSIONLOCKS" | save_files "$SAVED/holds"
  save_records
}

# "$@", without the architectures of those that have one.
names_of() {
  { list_packages && printf '%s\n' "$@"; } | awk 'NF > 1 { name[$2] = $1 } NF == 1 { print $1 in name ? name[$1] : $1 }' | sort -u
}

# Those of "$@" that are installed: a virtual name has no marks of its own.
only_real() { names_of "$@" | grep -xF "$(list_packages | cut -d ' ' -f 1)" || true; }

# Puts the output of "$@" in the place of the file $1, which is its input, unless that changes nothing.
rewrite() {
  file=$1
  shift
  [ -e "$file" ] || echo '[main]' >"$file"
  text=$("$@" <"$file")
  [ "$text" != "$(cat "$file")" ] || return 0
  cp -aL "$file" "$file.ordain-new"
  printf '%s\n' "$text" >"$file.ordain-new"
  mv "$file.ordain-new" "$file"
}

with_excludes() {
  NAMES=$* awk '
    /^\[/ { is_main = /^\[main\]/ }
    { line[NR] = $0 }
    is_main && /^\[/ { heading = NR }
    is_main && /^exclude(pkgs)?[ \t]*=/ { list = NR }
    END {
      if (list) line[list] = line[list] " " ENVIRON["NAMES"]
      else if (heading) line[heading] = line[heading] "\nexcludepkgs=" ENVIRON["NAMES"]
      else line[++NR] = "[main]\nexcludepkgs=" ENVIRON["NAMES"]
      for (i = 1; i <= NR; i++) print line[i]
    }'
}

without_excludes() {
  NAMES=$* awk '
    BEGIN { count = split(ENVIRON["NAMES"], names) }
    /^\[/ { is_main = /^\[main\]/ }
    /^[^ \t]/ { is_list = is_main && /^exclude(pkgs)?[ \t]*=/; emptied = "" }
    !is_list { print; next }
    {
      before = $0
      for (i = 1; i <= count; i++) {
        name = names[i]
        gsub(/[.+]/, "[&]", name)
        sub("[ \t,]+" name "$", "") || sub("=" name "$", "=") || sub("=" name "[ \t,]+", "=") || sub("[ \t,]" name "[ \t,]+", " ")
      }
      # The line goes with its last name, unless the list goes on below.
      if ($0 != before && /^[a-z]*[ \t]*=?[ \t]*$/) { if (/=/) emptied = $0 "\n"; next }
      if (NF == 0) print; else { print emptied $0; emptied = "" }
    }'
}

without_locks() {
  NAMES=" $* " awk '{ name = $0; sub(/^[0-9]+:/, "", name); sub(/-[^-]*-[^-]*$/, "", name) } !NF || !index(ENVIRON["NAMES"], " " name " ")'
}

unlock() { [ $# = 0 ] || [ ! -f "$VERSIONLOCKS" ] || rewrite "$VERSIONLOCKS" without_locks "$@"; }

release() {
  [ $# -gt 0 ] || return 0
  unlock "$@"
  rewrite "$DNF_CONF" without_excludes "$@"
  update_record held '' "$*"
  stuck=$(list_held | grep -m 1 -xF "$(printf '%s\n' "$@")") || return 0
  echo "A pattern among the excludes of $DNF_CONF holds $stuck. Change that by hand." && return 1
}

# Of the packages $2, gives the reason $1 to those that do not have it by the list of automatic ones, $3.
mark() {
  if [ "$1" = auto ]; then verb=remove others=-v; else verb=install others=; fi
  wrong=$(printf '%s\n' $2 | grep $others -xF "${3:-/}") && [ -n "$wrong" ] || return 0
  local_dnf mark "$verb" $wrong >/dev/null
}

# $1 is the list of automatic packages.
set_marks() {
  release $(only_real $to_release)
  unheld=$(only_real $to_hold | grep -vxF "$(list_held)") || true
  [ -z "$unheld" ] || { rewrite "$DNF_CONF" with_excludes $unheld && update_record held "$unheld" ''; }
  mark auto "$(only_real $to_auto)" "$1"
  mark manual "$(only_real $to_manual)" "$1"
}

# Gives the packages $1 the marks that the call saved in the folder $2.
restore_reasons() {
  [ -n "$1" ] || return 0
  automatic=$(list_automatic)
  mark auto "$(echo "$1" | grep -xFf "$2/auto")" "$automatic"
  mark manual "$(echo "$1" | grep -vxFf "$2/auto")" "$automatic"
}
