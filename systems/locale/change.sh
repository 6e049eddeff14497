# shellcheck shell=sh disable=SC2154,SC2016
export LC_ALL=C
archive=/usr/lib/locale/locale-archive

# An awk function: a locale's name as the archive has it, with its character set in lower case and without dashes.
PLAIN='function plain(name, charset) {
  if (!match(name, /\.[^@]*/)) return name
  charset = tolower(substr(name, RSTART + 1, RLENGTH - 1))
  gsub(/[-_]/, "", charset)
  return substr(name, 1, RSTART) charset substr(name, RSTART + RLENGTH)
}'

# The lines of standard input that start with this locale's name, or with $1.
mine() { value=${1:-$name} awk "$PLAIN"' plain($1) == plain(ENVIRON["value"])'; }

find_charset() {
  [ -n "$charset" ] || [ ! -f /usr/share/i18n/SUPPORTED ] || charset=$(mine </usr/share/i18n/SUPPORTED | cut -d' ' -f2)
  [ -n "$charset" ] || { echo "$name has no usual character set: name one, as in $name.UTF-8." && return 1; }
}

# Not locale-gen: it compiles every locale that is listed, and hides what goes wrong.
compile() {
  [ -z "$(locale -a | mine)" ] || return 0
  find_charset
  set -- /usr/share/i18n/charmaps/"$charset"*
  [ -e "$1" ] || { echo "The host knows no character set $charset." && return 1; }
  # 1 stands for warnings.
  localedef -c -i "$definition" -f "$charset" "$name" || [ $? = 1 ]
}

# A name without a character set is stored under two names.
discard() {
  [ -f "$archive" ] || return 0
  stored=$(localedef --list-archive | mine)
  [ -n "$stored" ] || return 0
  localedef --delete-from-archive "$stored"
  if [ -z "$charset" ] && find_charset >/dev/null; then
    variant=${name#"${name%%@*}"}
    twin=$(localedef --list-archive | mine "${name%%@*}.$charset$variant")
    [ -z "$twin" ] || localedef --delete-from-archive "$twin"
  fi
  [ -n "$(localedef --list-archive)" ] || rm -f "$archive"
}

# A copy, since the package with the locale's definition may be gone by the time of the undo.
save_archive() { [ ! -f "$archive" ] || cp -p "$archive" "$ORDAIN_SAVED/archive"; }

# By a rename: running programs have the archive mapped.
restore_archive() {
  [ -f "$ORDAIN_SAVED/archive" ] || return 0
  cp -p "$ORDAIN_SAVED/archive" "$archive.$ORDAIN_STEP"
  mv -f "$archive.$ORDAIN_STEP" "$archive"
}

# An upgrade of the C library compiles what this file lists, and drops the rest.
enlist() {
  [ -f /etc/locale.gen ] || return 0
  find_charset
  rewrite /etc/locale.gen "$PLAIN"'
    BEGIN { split(ENVIRON["value"], wanted, " ") }
    { bare = $0; sub(/^# ?/, "", bare) }
    !done && split(bare, words, " ") == 2 && plain(words[1]) == plain(wanted[1]) { $0 = bare; done = 1 }
    { print }
    END { if (!done) print ENVIRON["value"] }' "$name $charset"
}

delist() {
  [ ! -f /etc/locale.gen ] || rewrite /etc/locale.gen "$PLAIN"'
    { print (plain($1) == plain(ENVIRON["value"]) ? "# " : "") $0 }' "$name"
}
