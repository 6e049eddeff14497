# shellcheck shell=sh disable=SC2154
# Saving and restoring the account files entry by entry, so that undo leaves others' changes alone.
PATH=$PATH:/usr/sbin:/sbin
DATABASES='passwd shadow group gshadow subuid subgid'

# awk's functions for a list of names with commas between them.
LISTS='
  function has(list, name) { return index("," list ",", "," name ",") }
  function with(list, name) { return has(list, name) ? list : list == "" ? name : list "," name }
  function without(list, name,   names, count, i, rest) {
    count = split(list, names, ",")
    rest = ""
    for (i = 1; i <= count; i++) if (names[i] "" != name) rest = rest == "" ? names[i] : rest "," names[i]
    return rest
  }'

save_accounts() {
  set --
  for database in $DATABASES; do
    if [ -f "/etc/$database" ]; then set -- "$@" "/etc/$database"; fi
  done
  cp "$@" "$ORDAIN_SAVED"
}

# The field number $2 of the entry $3 in the file $1.
field_of() { ENTRY=$3 awk -F: -v field="$2" '$1 "" == ENVIRON["ENTRY"] { print $field; exit }' "$1"; }

# The lock that shadow's tools take: a file that holds the pid of its owner.
lock_database() {
  tries=0
  until (set -C && printf %s $$ >"$1.lock") 2>/dev/null; do
    # Not there, so it cannot be written, as on a full disk: then no other tool can take it either.
    [ -s "$1.lock" ] || [ "$tries" = 0 ] || return 0
    holder=$(tr -d '\0' <"$1.lock" 2>/dev/null) || true
    case $(cat "/proc/${holder:-0}/comm" 2>/dev/null) in
      user* | group* | *passwd | vipw | vigr | ch* | newusers) sleep 0.2 ;;
      *) rm -f "$1.lock" ;;
    esac
    tries=$((tries + 1))
    [ "$tries" -lt 150 ] || { echo "$1 is locked by process $holder" >&2 && return 1; }
  done
}

# restore_entries DATABASE ENTRIES [MEMBER]: puts the named entries back as they were saved, each in its old place
# or gone, and likewise MEMBER in every list of members.
restore_entries() {
  live=/etc/$1 saved=$ORDAIN_SAVED/$1
  [ -f "$saved" ] && [ -f "$live" ] || return 0
  lock_database "$live"
  wanted=$(ENTRIES=$2 MEMBER=${3-} awk -F: -v OFS=: -v saved="$saved" -v database="$1" "$LISTS"'
    function same(a, b,   names, count, i) {
      count = split(a, names, ",")
      for (i = 1; i <= count; i++) if (!has(b, names[i])) return 0
      return length(a) == length(b)
    }
    function members(now, before) {
      now = has(before, member) ? with(now, member) : without(now, member)
      return same(now, before) ? before : now
    }
    BEGIN {
      member = ENVIRON["MEMBER"] ""
      count = split(ENVIRON["ENTRIES"], names, "\n")
      for (i = 1; i <= count; i++) mine[names[i]]
    }
    !($1 in mine) { line[++lines] = $0; present[$1] }
    END {
      while ((getline <saved) > 0) {
        if ($1 in mine) following[previous] = following[previous] $0 "\n"
        else if ($1 in present) { previous = ":" $1; third[$1] = $3; fourth[$1] = $4 }
      }
      printf "%s", following[""]
      for (n = 1; n <= lines; n++) {
        $0 = line[n]
        if (member != "" && NF == 4) {
          $4 = members($4, fourth[$1])
          if (database == "gshadow") $3 = members($3, third[$1])
        }
        printf "%s\n%s", $0, following[":" $1]
        following[":" $1] = ""
      }
    }' "$live" && echo .)
  store_database "$live" "${wanted%.}"
}

# Gives the locked file $1 the text $2, and unlocks it.
store_database() {
  printf %s "$2" | cmp -s - "$1" || replace_database "$1" "$2"
  rm -f "$1+" "$1.lock"
}

replace_database() {
  if cp -a "$1" "$1+" && printf %s "$2" >"$1+" && sync "$1+"; then
    mv -f "$1+" "$1"
  else
    # The disk is full, and writing in place takes no new block.
    printf %s "$2" 1<>"$1"
    truncate -s "$(printf %s "$2" | wc -c)" "$1"
  fi
  if command -v nscd >/dev/null; then nscd -i passwd -i group 2>/dev/null || true; fi
}

restore_group() {
  restore_entries group "$1" "${2-}"
  restore_entries gshadow "$1" "${2-}"
}
