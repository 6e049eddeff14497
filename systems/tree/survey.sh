# shellcheck shell=sh disable=SC2154,SC2016,SC2034
# Describing many paths of one folder with a few processes. A listing has a line for each path, with tabs between:
#   KIND  MODE  UID:GID  DIGEST  ./PATH
# KIND is f, d, l, o (other) or - (nothing). DIGEST is a file's SHA-256 or a link's target; "?" says that only the
# mode and the owner count. No path in a listing holds a control character.

export LC_ALL=C
tab=$(printf '\t')

# awk, with the functions that read listings. The first field of each line says which list it is from.
listings() {
  awk -F "$tab" -v OFS="$tab" '
    function parent(p) { sub("/[^/]*$", "", p); return p }
    function line() { return $2 OFS $3 OFS $4 OFS $5 OFS $6 }
    function nothing(p) { return "-" OFS "-" OFS "-" OFS "-" OFS p }
    function part(text, n,  all) { split(text, all, OFS); return all[n] }
    function alike(a, b) {
      return part(a, 1) == part(b, 1) && (part(a, 4) == "?" || part(b, 4) == "?" || part(a, 4) "" == part(b, 4) "")
    }
    function same(a, b) { return alike(a, b) && part(a, 2) part(a, 3) == part(b, 2) part(b, 3) }
    function matches(p, name) { return ENVIRON[name] != "" && p ~ ENVIRON[name] }
    '"$1"
}

tag() { sed "s/^/$1$tab/"; }
tag_text() { [ -z "$2" ] || printf '%s\n' "$2" | tag "$1"; }
tag_file() { [ ! -f "$2" ] || tag "$1" <"$2"; }
by_path() { sort -t "$tab" -k 5; }

# Lines, for xargs -0. The last keeps it from running its program on none.
as_arguments() { { cat && echo /dev/null; } | tr '\n' '\0'; }

# stat, with GNU's format $1 or BSD's $2.
stat_each() {
  if stat -c %u / >/dev/null 2>&1; then set -- -c "$1"; else set -- -f "$2"; fi
  as_arguments | QUOTING_STYLE=literal xargs -0 stat "$@" 2>/dev/null || true
}

# Gives the listing that it reads as things are now, in the current folder. What lies behind a link is not there.
survey() {
  asked=$(cat)
  seen=$({
    tag_text A "$asked" | listings '{ for (p = $6; !known[p]++ && p != "."; p = parent(p)) print p } END { print "." }' |
      stat_each "%f$tab%a$tab%u:%g$tab-$tab%n" "%Xp$tab%Mp%03Lp$tab%u:%g$tab-$tab%N" | tag S
    tag_text A "$asked"
  } | listings '
    $1 == "S" {
      type = length($2) == 4 ? tolower(substr($2, 1, 1)) : ""
      kind[$6] = type == "8" ? "f" : type == "4" ? "d" : type == "a" ? "l" : "o"
      rest[$6] = (type == "a" ? "0777" : substr("0000" $3, length($3) + 1)) OFS $4
      next
    }
    {
      there = ($6 in rest)
      for (p = $6; there && p != ".";) { p = parent(p); there = (kind[p] == "d") }
      print there ? kind[$6] OFS rest[$6] OFS ($5 == "?" ? "?" : "-") OFS $6 : nothing($6)
    }')
  {
    find_sha256
    # shellcheck disable=SC2086
    paths_to_read f | as_arguments | { xargs -0 $sha256 2>/dev/null || true; } | tag H
    paths_to_read l | stat_each "%n$tab%N" "%N$tab%N -> %Y" | tag L
    tag_text N "$seen"
  } | listings '
    $1 == "H" {
      if (sub(/^\\/, "", $2)) gsub(/\\\\/, "\\", $2)
      digest[substr($2, index($2, "./"))] = substr($2, 1, 64)
    }
    # BusyBox and older GNU stat put quotes round both sides of the arrow.
    $1 == "L" { target[$2] = $3 ~ /^\./ ? substr($3, length($2) + 5) : substr($3, length($2) + 8, length($3) - length($2) - 8) }
    $1 == "N" {
      if ($5 != "?" && $2 == "f") $5 = ($6 in digest) ? digest[$6] : "unreadable"
      if ($5 != "?" && $2 == "l") $5 = ">" target[$6]
      print line()
    }' | by_path
}

paths_to_read() { tag_text "$1" "$seen" | listings '$2 == $1 && $5 != "?" { print $6 }'; }

# Turns paths into a listing to survey, with $1 as each one's digest.
as_listing() { sed "s/^/-$tab-$tab-$tab$1$tab/"; }

# The first path under the current folder that no listing can hold. Arguments are for find.
odd_name() { find . "$@" -name '*[[:cntrl:]]*' -print | sed -n 1p | tr -c '[:print:]\n' '?'; }

# Enters the folder $path, and sets $root to where that really is.
enter_root() {
  locate "$path" follow && { [ "$name" = . ] || descend "$name"; } || return 1
  root=${PWD%/}
}

# Sets $record to the folder that tells what Ordain has done to this tree.
find_record() { record=$ORDAIN_STATE/trees/$1; }

# Prints the first few paths that it reads, and how many more there are.
summarize() { awk 'NR <= 3 { some = some (NR > 1 ? ", " : "") substr($0, 3) } END { if (NR) print (some == "" ? "." : some) (NR > 3 ? " and " NR - 3 " more" : "") }'; }
