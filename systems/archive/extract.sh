# shellcheck shell=sh disable=SC2154,SC2016,SC2015
# Unpacking an archive into $stage, which no other user can reach. It is judged twice: by its table of contents
# before anything is written, and by what came out.

work=$saved/work

refuse_archive() { [ -z "$1" ] || fail "Cannot unpack $shown: $1."; }

need() { command -v "$1" >/dev/null || refuse_archive "it needs $1, which the host lacks"; }

# The first fault in a table of contents: lines of "TYPE NAME TARGET", with tar's letters for types, or ? for any.
first_fault() {
  listings '
    function fault(text) { if (!said++) print text }
    function plain(name,  count, names, i, out) {
      if (name ~ /^\//) fault("its entry " $2 " has an absolute " (name == $2 ? "name" : "target"))
      count = split(name, names, "/")
      for (i = 1; i <= count; i++) {
        if (names[i] == "..") fault("its entry " $2 " leads out of the folder through \"..\"")
        if (names[i] != "" && names[i] != ".") out = out "/" names[i]
      }
      return out
    }
    NF > 3 || $1 !~ /^[-dlhC?]$/ { fault($1 ~ /^[bcps]$/ ? "its entry " $2 " is a device, a pipe or a socket" : "a name in it holds a control character, or an entry is of an unknown kind") }
    {
      entry[NR] = $2
      name[NR] = plain($2)
      if ($1 == "h") source[NR] = plain($3)
      if (name[NR] in link) fault("it has " $2 " twice")
      if ($1 == "l" || $1 == "?") link[name[NR]] = $1
    }
    END {
      for (i = 1; i <= NR; i++) {
        for (p = name[i]; p != "";) { p = parent(p); if (p in link) fault("its entry " entry[i] " lies behind " substr(p, 2) ", which is not a folder") }
        for (p = source[i]; p != ""; p = parent(p)) if (p in link) fault("its entry " entry[i] " is a hard link through the link " substr(p, 2))
      }
    }'
}

extract_tar() {
  tar -tf - <"$1" >"$work/names" 2>"$work/said" && tar -tvf - <"$1" >"$work/long" 2>>"$work/said" ||
    refuse_archive "it is not a tar or zip archive, or it is damaged ($(sed -n 1p "$work/said"))"
  # BusyBox shows a hard link as a file with an arrow.
  refuse_archive "$(long=$work/long awk -v OFS="$tab" '{
    if ((getline text <ENVIRON["long"]) <= 0) text = "!"
    type = substr(text, 1, 1)
    target = ""
    if ((at = index(text, " " $0 " link to ")) > 0) target = substr(text, at + length($0) + 10)
    else if (type == "-" && (at = index(text, " " $0 " -> ")) > 0) target = substr(text, at + length($0) + 5)
    print (target == "" ? type : "h"), $0, target
  }' <"$work/names" | first_fault)"
  # Some tars list a name without the part that they would take off.
  ! grep -qi 'removing leading' "$work/said" || refuse_archive 'an entry or a hard link in it leads out of the folder'
  [ "${as_packed-}" != true ] || packed_folders <"$work/names" >"$work/folders"
  # As for tar, a "./" before every name is a component.
  grep -qv '^\./' "$work/names" || [ "$strip" = 0 ] || strip=$((strip - 1))
  if [ "${as_packed-}" = true ]; then flags=-xf; else flags=-xpof; fi
  (cd "$stage" && tar "$flags" -) <"$1" || refuse_archive 'tar failed'
}

# The folders that have an entry of their own among the names that it reads, as they are once stripped.
packed_folders() {
  awk -F /+ -v strip="$strip" '/\/$/ && NF > strip + 1 {
    folder = "."
    for (i = strip + 1; i < NF; i++) if ($i != ".") folder = folder "/" $i
    print folder
  }'
}

extract_zip() {
  need unzip
  unzip -l "$1" >"$work/long" 2>"$work/said" || refuse_archive "it is damaged ($(sed -n 1p "$work/said"))"
  refuse_archive "$(awk -v OFS="$tab" 'sub(/^ *[0-9]+  [0-9-]+ [0-9:]+   /, "") {
    gsub(/\\/, "/")
    print /\/$/ ? "d" : "?", $0
  }' <"$work/long" | first_fault)"
  # Status 1 is a warning of Info-ZIP's, as for an archive from Windows. Elsewhere it is any failure.
  (cd "$stage" && exec unzip -q -o "$1") || { [ $? = 1 ] && unzip -v 2>/dev/null | grep -q Info-ZIP; } ||
    refuse_archive 'unzip failed'
}

# The format is told by the first bytes, whatever the name says.
extract() {
  mkdir "$stage"
  case $(dd if="$1" bs=6 count=1 2>/dev/null | od -An -tx1 | tr -d ' \n') in
    504b0304* | 504b0506*) extract_zip "$1" && return ;;
    1f8b*) decompressor=gzip ;;
    425a68*) decompressor=bzip2 ;;
    fd377a585a00) decompressor=xz ;;
    28b52ffd*) decompressor=zstd ;;
    *) extract_tar "$1" && return ;;
  esac
  need "$decompressor"
  "$decompressor" -dc <"$1" >"$work/plain" || refuse_archive "it is damaged, or there is no room in $ORDAIN_STATE"
  extract_tar "$work/plain"
  rm -f "$work/plain"
}

# Lifts what the stage's folders hold by one level. Files at the top are dropped, as tar drops them.
strip_level() {
  mv "$stage" "$work/above"
  mkdir "$stage"
  for folder in "$work/above"/* "$work/above"/.[!.]* "$work/above"/..?*; do
    [ -d "$folder" ] && [ ! -L "$folder" ] || continue
    for entry in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do
      is_there "$entry" || continue
      ! is_there "$stage/${entry##*/}" || refuse_archive "with strip_components, two of its folders both give ${entry##*/}"
      printf '%s\0' "$entry"
    done >"$work/lifted"
    [ ! -s "$work/lifted" ] || xargs -0 sh -c 'mv "$@" "$0"' "$stage" <"$work/lifted"
  done
  rm -rf "$work/above"
}

drop_unwanted() {
  find . ! -name . | tag N | listings '
    { all[NR] = $2 }
    (ENVIRON["included"] == "" || matches($2, "included")) && !matches($2, "excluded") {
      for (p = $2; p != "."; p = parent(p)) wanted[p]
    }
    END { for (i = 1; i <= NR; i++) if (!(all[i] in wanted)) print all[i] }' >"$work/unwanted"
  [ ! -s "$work/unwanted" ] || tr '\n' '\0' <"$work/unwanted" | xargs -0 rm -rf
}

# The first link in a listing that leads out of the folder, by itself or through others.
escaping_link() {
  tag N | listings '
    $2 == "l" { target[$6] = substr($5, 2); links[++count] = $6 }
    END {
      for (i = 1; i <= count; i++) {
        at = parent(links[i]); rest = target[links[i]]; hops = 0; out = (rest ~ /^\//)
        while (rest != "" && !out && hops < 40) {
          name = rest; sub(/\/.*/, "", name); rest = substr(rest, length(name) + 2)
          if (name == "..") { out = (at == "."); at = parent(at) }
          else if ((at "/" name) in target) { rest = target[at "/" name] "/" rest; out = (rest ~ /^\//); hops++ }
          else if (name != "" && name != ".") at = at "/" name
        }
        if (out) { print "its link " substr(links[i], 3) " leads out of the folder, to " target[links[i]] "; exclude it, or allow it with outside_links: true"; exit }
      }
    }'
}

# find, on what the archive holds: its top too, where `as_packed` finds an entry for that.
find_unpacked() {
  if grep -qsxF . "$work/folders"; then find . "$@"; else find . ! -name . "$@"; fi
}

# Nothing is setuid, or writable by all, unless `as_packed` or a declared mode says so.
give_attributes() {
  if [ "${as_packed-}" != true ]; then
    find . -type f \( -perm -4000 -o -perm -2000 -o -perm -020 -o -perm -002 \) -exec chmod ug-s,go-w {} +
    find . -type d \( -perm -020 -o -perm -002 \) -exec chmod go-w {} +
  fi
  [ -z "${owner-}${group-}" ] || find_unpacked -exec chown -h -- "${owner-}${group:+:$group}" {} +
  [ -z "${mode-}" ] || find . -type f -exec chmod -- "$mode" {} +
  [ -z "${directory_mode-}" ] || find_unpacked -type d -exec chmod -- "$directory_mode" {} +
}

# Fills the stage from the archive $1, and lists it in $work/unpacked.
fill_stage() {
  extract "$1"
  cd "$stage" || exit 1
  [ "${as_packed-}" = true ] || chmod 700 .
  # Only root can move what a closed folder holds.
  [ "${as_packed-}" = true ] && [ "$(id -u)" = 0 ] || find . -type d ! -perm -700 -exec chmod u+rwx {} \;
  odd=$(odd_name)
  [ -z "$odd" ] || refuse_archive "the name ${odd#./} holds a control character"
  [ -z "$(find . -type l -exec sh -c 'for link; do readlink -n "$link"; done' sh {} + | tr -dc '[:cntrl:]' | od -An)" ] ||
    refuse_archive "a link's target holds a control character"
  while [ "$strip" -gt 0 ]; do
    strip_level
    strip=$((strip - 1))
  done
  cd "$stage" || exit 1
  drop_unwanted
  give_attributes
  find_unpacked | as_listing - | survey >"$work/unpacked"
  grep -q "$tab\./" "$work/unpacked" || refuse_archive 'it holds nothing, or strip_components, include and exclude leave nothing'
  refuse_archive "$(tag N <"$work/unpacked" | listings '$2 == "o" && !said++ { print "its entry " substr($6, 3) " is a device, a pipe or a socket" }')"
  [ "${outside_links-}" = true ] || refuse_archive "$(escaping_link <"$work/unpacked")"
}
