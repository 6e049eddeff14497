# shellcheck shell=sh disable=SC2154,SC2016
# Fetching a URL. A request is six arguments: the URL; how to show it; curl's settings for it; "plain" if it needs none
# of them; the checksum, as ALGORITHM:HEX, ALGORITHM:URL or none; and curl's settings for that URL.
# Addresses and credentials reach curl on a pipe, so that no process's arguments hold them.

unset url username password headers

# Prints what is at the URL $1, with curl's settings $2. $3 is "plain" if another client will do.
transfer() {
  if command -v curl >/dev/null; then
    printf '%s\n' "$2" | curl -q --config -
  elif [ "$3" != plain ]; then
    echo 'It needs curl, which the host lacks.' >&2
    return 1
  elif wget --version 2>/dev/null | grep -q GNU; then
    printf '%s\n' "$1" | wget --no-verbose --tries=3 --timeout=30 -O - -i -
  else
    case $1 in *\?*) echo 'A URL with a query needs curl or GNU wget, which the host lacks.' >&2 && return 1 ;; esac
    # Debian's BusyBox crashes on wget -T.
    if command -v wget >/dev/null; then wget -q -O - "$1"; else fetch -q -T 30 -o - "$1"; fi
  fi
}

# Prints the digest of its input, by the algorithm $1.
digest_by() {
  if command -v "$1sum" >/dev/null; then
    "$1sum"
  elif command -v "$1" >/dev/null; then
    "$1" -q
  else
    shasum -a "${1#sha}"
  fi | cut -d ' ' -f 1
}

# Prints the digest that a list of checksums gives for the file $1, as coreutils or BSD writes it, or its only one.
listed_digest() {
  wanted=$1 awk '
    { sub(/\r$/, "") }
    NF == 1 { lone = $1 }
    NF > 1 {
      bsd = ($0 ~ /\) ?= [0-9a-fA-F]+$/)
      digest = bsd ? $NF : $1
      name = $0
      if (bsd) { sub(/^[^(]*\(/, "", name); sub(/\) ?= [^ ]*$/, "", name) } else sub(/^[^ \t]*[ \t]+\*?/, "", name)
      sub(/.*\//, "", name)
      if (name == ENVIRON["wanted"] && !found++) print tolower(digest)
    }
    END { if (!found && NR == 1) print tolower(lone) }'
}

# Writes the answer to a request to the file $1, or fails. Sets $fetched to its SHA-256.
fetch_checked() {
  transfer "$2" "$4" "$5" >"$1" || fail "Cannot download $3."
  fetched=$(digest_by sha256 <"$1")
  algorithm=${6%%:*} promised=${6#*:}
  case $promised in
    none)
      printf 'ordain-note: %s was not verified. To pin it, write checksum: sha256:%s\n' "$3" "$fetched"
      return
      ;;
    *://*)
      list=$(transfer "$promised" "$7" "$5") || fail "Cannot download the checksums for $3."
      promised=$(printf '%s\n' "$list" | listed_digest "${3##*/}")
      [ -n "$promised" ] || fail "The list of checksums has none for ${3##*/}."
      ;;
  esac
  actual=$fetched
  [ "$algorithm" = sha256 ] || actual=$(digest_by "$algorithm" <"$1")
  [ "$actual" = "$promised" ] || fail "$3 is not what its checksum says: it has $algorithm:$actual, not $algorithm:$promised."
}
