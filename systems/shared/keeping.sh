# shellcheck shell=sh disable=SC2154
# Small files that a step edits in place, so that they keep their attributes, and may be links or bind mounts.

kept_as() { echo "$ORDAIN_SAVED/${1##*/}"; }

keep_files() {
  for path in "$@"; do
    if [ -L "$path" ]; then cp -P "$path" "$(kept_as "$path").link"; fi
    if [ -f "$path" ]; then cp -p "$path" "$(kept_as "$path")"; fi
  done
}

restore_files() {
  for path in "$@"; do
    kept=$(kept_as "$path")
    if [ -L "$kept.link" ]; then
      [ "$(readlink "$path")" = "$(readlink "$kept.link")" ] || { rm -f "$path" && cp -P "$kept.link" "$path"; }
    elif [ -L "$path" ] || [ ! -f "$kept" ]; then
      rm -f "$path"
    fi
    [ -f "$kept" ] || continue
    if [ ! -e "$path" ]; then cp -p "$kept" "$path"; elif ! cmp -s "$kept" "$path"; then cat "$kept" >"$path"; fi
  done
}

# Replaces the file $1 by what the awk program $2 makes of it. The program finds $3 in ENVIRON["value"].
rewrite() {
  input=$1
  [ -e "$input" ] || input=/dev/null
  value=${3-} awk "$2" "$input" >"$ORDAIN_SAVED/draft"
  cmp -s "$ORDAIN_SAVED/draft" "$1" || cat "$ORDAIN_SAVED/draft" >"$1"
}
