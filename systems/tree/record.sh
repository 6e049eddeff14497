# shellcheck shell=sh disable=SC2154,SC2016,SC2034,SC2015,SC2119,SC2120
# A step on a tree, its undo, and what the host remembers for revoking. The folder $record holds:
#   label       what the tree was made to be
#   manifest    a listing of what Ordain left
#   original    a listing of each path as it was when Ordain first changed it
#   originals/  the files that were there
# The folder $saved holds the listing `before`, the files `old/` and the `record/` from before the step.

stage=$saved/stage

begin_step() {
  find_record "$tree_id"
  enter_root || fail "Cannot reach $path: it is not a folder that can be entered."
  # The history keeps what was replaced, and nothing else.
  trap 'discard "$stage" "$saved/work" "$saved/want"' EXIT
  mkdir "$saved/work"
}

discard() { rm -rf "$@" 2>/dev/null || { chmod -R u+rwx "$@" 2>/dev/null || true; rm -rf "$@"; }; }

# Makes the tree what the listing $saved/want says, from the files in $stage, once its undo is on disk.
# With a $1, the stage holds nothing else, so its new folders move as they are.
change_tree() {
  compare "$saved/want" "$stage"
  printf '%s\n' "$before" | sed '/^$/d' >"$saved/before"
  replaced 'was !~ /[-d]/ { print $6 }' | with_argument set_aside "$saved/old" | perform
  [ ! -d "$record" ] || { mkdir "$saved/record" && (cd "$record" && link_or_copy "$saved/record" ./*); }
  sync -f "$saved" 2>/dev/null || sync
  true >"$saved/begun"
  sync "$saved/begun" "$saved" 2>/dev/null || sync
  transform "$stage" "${1-}"
}

# Puts a copy of the record $1, if there is one, in the place of the tree's.
replace_record() {
  discard "$record"
  if [ -d "$1" ]; then
    mkdir -p "$record"
    (cd "$1" && link_or_copy "$record" ./*)
  else
    rmdir "${record%/*}" 2>/dev/null || true
  fi
}

undo_step() {
  discard "$stage" "$saved/work"
  [ -e "$saved/begun" ] || return 0
  find_record "$tree_id"
  if enter_root; then
    compare "$saved/before" "$saved/old"
    transform "$saved/old"
  fi
  replace_record "$saved/record"
}

# Takes back a step that was committed, whose folder the history has.
reverse_step() {
  past=$ORDAIN_STATE/$salvage
  [ -e "$past/begun" ] || fail "The history no longer holds what $path was."
  cp "$past/before" "$saved/want"
  [ ! -d "$past/old" ] || cp -a "$past/old" "$stage"
  change_tree
  replace_record "$past/record"
}

# Adds to $saved/want the way back for each path that Ordain changed, and that the listing in the file $1 lacks.
# What someone has changed since stays, unless it is in the place of a file that must come back.
release_others() {
  [ -f "$record/original" ] || return 0
  enter .
  {
    tag_file W "$1"
    [ ! -d "$record/originals" ] || (cd "$record/originals" && find . ! -type d) | tag H
    tag_file M "$record/manifest"
    { tag_file W "$1" && tag_file O "$record/original"; } |
      listings '$1 == "W" { wanted[$6] } $1 == "O" && !($6 in wanted) { print line() }' | survey | tag N
    tag_file O "$record/original"
  } | listings '
    $1 == "H" { had[$2] }
    $1 == "M" { left[$6] = line() }
    $1 == "N" { now[$6] = line() }
    $1 != "O" || !($6 in now) { next }
    {
      kind = part(now[$6], 1)
      ours = kind == "-" || alike(now[$6], line()) || (kind == "d" && !($6 in left)) || alike(now[$6], left[$6])
      if (!ours && !($6 in had)) print "keep", $6
      else if (!ours && kind == "d") print "keep", $6 "\nlose", $6
      else {
        print "want", line()
        if ($6 in had) print "restore", $6
        if (!ours) print "rescue", $6
      }
    }' >"$saved/work/release"
  released want >>"$saved/want"
  released restore | copy_from "$record/originals" "$stage"
  released keep | while IFS= read -r entry; do
    printf 'ordain-kept: file:%s\tit has been changed since Ordain wrote it\n' "$root${entry#.}"
  done
  rescued=$ORDAIN_STATE/rescued/$ORDAIN_STEP
  released rescue | copy_from "$root" "$rescued"
  released lose | copy_from "$record/originals" "$rescued"
  [ ! -d "$rescued" ] || printf 'ordain-note: Files of %s that were changed since, or could not go back, are saved in %s.\n' "$path" "$rescued"
}

released() { sed -n "s/^$1$tab//p" "$saved/work/release"; }

# Copies the paths that it reads from the folder $1 to the folder $2, with the operation $3 if there is one.
copy_from() {
  [ -d "${1:-/}" ] || return 0
  with_argument "${3:-copy_out}" "$2" | (root=$(cd -P "${1:-/}" && printf %s "${PWD%/}") && perform)
}

# Writes the record of a step that has left the listing in the file $1, with the label $2.
write_record() {
  mkdir -p "$record"
  {
    tag_file M "$1"
    [ ! -d "$saved/old" ] || (cd "$saved/old" && find . ! -type d) | tag S
    [ ! -d "$record/originals" ] || (cd "$record/originals" && find . ! -type d) | tag H
    tag_file O "$record/original"
    tag_file B "$saved/before"
  } | listings '
    $1 == "M" { left[$6] }
    $1 == "S" { aside[$2] }
    $1 == "H" { had[$2] }
    # A folder that could not go may be empty one day.
    $1 == "O" { if (($6 in left) || $2 == "-") first[$6] = line(); else if ($6 in had) print "drop", $6 }
    $1 == "B" && ($6 in left) {
      if (!($6 in first)) first[$6] = line()
      if (!alike(first[$6], line())) next
      if ($5 != "?") first[$6] = $2 OFS part(first[$6], 2) OFS part(first[$6], 3) OFS $5 OFS $6
      for (p = $6; p != "." && !(p in had);) p = parent(p)
      if (($6 in aside) && p == ".") print "store", $6
    }
    $1 == "B" && !($6 in left) && $2 != "d" { delete first[$6] }
    END { for (p in first) print "original", first[p] }' >"$saved/work/release"
  released drop | with_argument delete - | (root=$(cd -P "$record" && pwd)/originals && perform)
  released store | copy_from "$saved/old" "$record/originals" set_aside
  # The saved record shares these files, so each is replaced and not written to.
  released original | by_path >"$saved/work/original"
  cp "$1" "$saved/work/manifest"
  printf '%s\n' "$2" >"$saved/work/label"
  mv -f "$saved/work/original" "$saved/work/manifest" "$saved/work/label" "$record/"
}

withdraw() {
  # With its folder gone, there is only the record to drop.
  is_there "$path" || path=/ gone=yes
  begin_step
  true >"$saved/want"
  [ -n "${gone-}" ] || release_others /dev/null
  change_tree
  replace_record ''
}
