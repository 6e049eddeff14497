# shellcheck shell=sh disable=SC2154,SC2034
# Each tree is its record's name, its path, and $width settings.
while [ $# -gt 0 ]; do
  find_record "$1"
  path=$2
  shift 2
  if [ ! -f "$record/label" ]; then
    record a
  elif found=$(exec 2>&1 && if enter_root; then differences "$@"; else echo .; fi); then
    IFS= read -r label <"$record/label"
    digest='' content=''
    [ ! -f "$record/digest" ] || read -r digest <"$record/digest"
    [ ! -f "$record/content" ] || content=$digest
    [ -z "$found" ] || found=$(printf '%s\n' "$found" | summarize)
    record t "$label" "$found" "$digest" "$content"
  else
    record x "$found"
  fi
  shift "$width"
done
record end
