# shellcheck shell=sh disable=SC2154,SC2086,SC2046,SC2016
# rpm cannot make a package from installed files, and repositories drop old versions. So a package is saved as its
# entry in rpm's database and a copy of its files, and put back in the order in which rpm installs one.
# A copy is a folder with:
#   paths      all that it is about                      tree/    the plain files
#   manifest   a line for each of the paths that exist   header   for a package, its entry

# "TYPE MODE OWNER STAMP<TAB>PATH<TAB>TARGET" for the paths on its input. Any write to a file changes its stamp.
describe() {
  xargs -r -d '\n' sh -c 'find "$@" -maxdepth 0 \( -type f -printf "f %m %U:%G %i,%C@\t%p\n" \) \
    -o \( -type d -o -type l \) -printf "%y %m %U:%G -\t%p\t%l\n" 2>/dev/null || true' sh
}

# Copies the paths on its input to the folder $1. What rpm leaves beside a configuration file counts too.
save_files() {
  mkdir -p "$1/tree"
  awk '/^\/(run|var\/run|proc|sys|dev|var\/lib\/rpm|usr\/lib\/sysimage)(\/|$)/ { next }
    { print } /^\/etc\// { print $0 ".rpmnew\n" $0 ".rpmsave\n" $0 ".rpmorig" }' | sort -u >"$1/paths"
  describe <"$1/paths" >"$1/manifest"
  awk -F '\t' '/^f/ { print $2 }' "$1/manifest" | xargs -r -d '\n' cp -a --reflink=auto --parents -t "$1/tree"
}

# Puts back what differs from the copy $1, but for the paths $2. Each file takes its place by a rename.
restore_files() {
  cut -f 2 "$1/manifest" | describe | { grep -vxFf - "$1/manifest" || true; } |
    SPARED=${2-} awk -F '\t' '!index("\n" ENVIRON["SPARED"] "\n", "\n" $2 "\n")' |
    while IFS=$TAB read -r attributes path target; do
      set -- "$1" $attributes
      [ -d "${path%/*}/" ] || mkdir -p "${path%/*}"
      case $2 in
        d) { [ ! -L "$path" ] || rm "$path"; } && mkdir -p "$path" && chown "$4" "$path" && chmod "00$3" "$path" && continue ;;
        l) ln -sfn -- "$target" "$path.ordain-new" && chown -h "$4" "$path.ordain-new" ;;
        f) cp -a --reflink=auto --remove-destination "$1/tree$path" "$path.ordain-new" ;;
      esac || exit
      mv -fT "$path.ordain-new" "$path" || exit
    done
}

# Deletes the paths of the copy $1 that did not exist. A folder goes only if it is empty.
drop_new_files() {
  cut -f 2 "$1/manifest" | { grep -vxFf - "$1/paths" || true; } | describe | sort -t "$TAB" -k 2r |
    while IFS=$TAB read -r attributes path _; do
      case $attributes in d*) rmdir "$path" 2>/dev/null || true ;; *) rm -f "$path" ;; esac
    done
}

# The links that enable the unit files among the paths on its input.
unit_links() {
  units=$(sed -n 's|^/.*/systemd/system/\([^/]*\)$|/\1|p')
  [ -z "$units" ] || find /etc/systemd/system -type l -printf '%p\t%l\n' 2>/dev/null | UNITS=$units awk -F '\t' '
    { sub(/.*\//, "/", $2) } index("\n" ENVIRON["UNITS"] "\n", "\n" $2 "\n") { print $1 }'
}

# Saves each installed instance of the packages "$@". Ghosts, such as logs, are data: only a removal, $is_removal, takes them.
save_copies() {
  places=$(NAMES=$* awk 'BEGIN { for (i = split(ENVIRON["NAMES"], names); i > 0; i--) named[names[i]] }
    $1 in named || $2 in named { print NR "," $3 }' "$SAVED/packages")
  [ -n "$places" ] || return 0
  # The export is every entry in the database's order, each starting with these eight bytes.
  rpmdb --exportdb >"$SAVED/export"
  { grep -aobP '\x8e\xad\xe8\x01\x00{4}' "$SAVED/export" | cut -d : -f 1 && wc -c <"$SAVED/export"; } >"$SAVED/offsets"
  for place in $places; do
    number=${place%%,*} nevra=${place#*,}
    old=$SAVED/old/$nevra
    files=$(query --qf '[%{FILEFLAGS:fflags} %{FILENAMES}\n]' -- "$nevra" |
      if [ -n "${is_removal-}" ]; then cat; else grep -v '^[a-z]*g' || true; fi | sed 's/^[a-z]* //')
    printf '%s\n' "$files" "$(printf '%s\n' "$files" | unit_links)" | sed '/^$/d' | save_files "$old"
    set -- $(sed -n "$number,+1p" "$SAVED/offsets")
    tail -c "+$(($1 + 1))" "$SAVED/export" | head -c "$(($2 - $1))" >"$old/header"
  done
  cat "$SAVED"/old/*/header | rpmdb --dbpath "$SAVED/proof" --importdb
  [ "$(rpm --dbpath "$SAVED/proof" -qa --qf '%{NEVRA}\n' | sort)" = "$(printf '%s\n' $places | sed 's/^[0-9]*,//' | sort)" ] ||
    { echo "The entries of rpm's database could not be saved, so this could not be undone." && return 1; }
  rm -rf "$SAVED/export" "$SAVED/offsets" "$SAVED/proof"
}

# Runs the scriptlet $2 of the installed package $1, with the argument $3. As to rpm, its failure is a warning.
run_scriptlet() {
  program=$(rpm -q --qf "%|$2PROG?{[%{$2PROG} ]}|" -- "$1")
  [ -n "$program" ] || return 0
  rpm -q --qf "%|$2?{%{$2}}|" -- "$1" >"$SAVED/scriptlet" || true
  if [ "$program" = '<lua> ' ]; then
    SCRIPTLET=$SAVED/scriptlet rpm --eval "%{lua: arg = {'<lua>', $3}; _G.arg = arg; dofile(os.getenv('SCRIPTLET'))}"
  elif [ -s "$SAVED/scriptlet" ]; then
    LC_ALL=C.UTF-8 $program "$SAVED/scriptlet" "$3"
  else
    $program
  fi 2>&1 || echo "ordain-note: the $2 scriptlet of $1 failed"
}

# Brings back the packages whose copies are "$@", beside any other version of them. The paths in $spared stay as they are.
revive() {
  returning=
  for old in "$@"; do
    rpm -q --quiet -- "${old##*/}" || { rpmdb --importdb <"$old/header" && returning="$returning ${old##*/}"; }
  done
  for nevra in $returning; do run_scriptlet "$nevra" PREIN "$(count_instances "$nevra")"; done
  for old in "$@"; do restore_files "$old" "${spared-}"; done
  [ -n "$returning" ] || return 0
  ldconfig 2>/dev/null || true
  for scriptlet in POSTIN POSTTRANS; do
    for nevra in $returning; do run_scriptlet "$nevra" "$scriptlet" "$(count_instances "$nevra")"; done
  done
  # A scriptlet enables units by the host's presets, whatever they were before.
  for old in "$@"; do
    links=$(unit_links <"$old/paths")
    printf %s "$links" | { grep -vxFf "$old/paths" || true; } | xargs -r -d '\n' rm -f
  done
}

count_instances() { query -- "${1%-*-*}" | wc -l; }

# Erases the instances "$@" with rpm alone. One whose scriptlet fails goes without it.
erase() {
  [ $# -gt 0 ] || return 0
  LC_ALL=C.UTF-8 rpm -e --nodeps -- "$@" 2>&1 && return
  for nevra in "$@"; do ! rpm -q --quiet -- "$nevra" || rpm -e --nodeps --noscripts --notriggers -- "$nevra"; done
}
