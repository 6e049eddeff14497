# shellcheck shell=sh disable=SC2154,SC2034
# The state folder: finding it, trusting it, locking it and reading it.

ORDAIN_FORMAT=1

ordain_locate() {
  if [ -n "$1" ]; then
    ordain_state=$1
  elif [ "$ordain_uid" = 0 ]; then
    ordain_state=/var/lib/ordain
  else
    ordain_state=${XDG_STATE_HOME:-$HOME/.local/state}/ordain
  fi
  case $ordain_state in \~/*) ordain_state=$HOME/${ordain_state#??} ;; esac
  ordain_journal=$ordain_state/journal
  ordain_refusal=''
}

# The journal is code, so nobody else may be able to write it; for root, nor to swap a folder above it.
ordain_trust() {
  cd -P "$ordain_state" 2>/dev/null || {
    ordain_refusal="it cannot be entered: $(cd -P "$ordain_state" 2>&1 || exit)"
    return
  }
  ordain_physical=$PWD
  cd / || exit
  set --
  if [ "$ordain_uid" = 0 ]; then
    for ordain_above in "$ordain_physical" "$ordain_state"; do
      while ordain_above=${ordain_above%/*} && [ -n "$ordain_above" ]; do set -- "$@" "$ordain_above"; done
    done
  fi
  for ordain_own in "$ordain_state" "$ordain_physical" "$ordain_journal" "$ordain_journal"/undo.*; do
    [ ! -e "$ordain_own" ] || set -- "$@" "$ordain_own"
  done
  ordain_exposed=$(find "$@" -prune \( ! -user "$ordain_uid" -o ! -type l \( -perm -020 -o -perm -002 \) \
    \( ! -perm -1000 -o -path "$ordain_physical" \) \) -print 2>/dev/null)
  # find's own complaints are no guide: another run may have just closed its journal.
  command -v find >/dev/null || ordain_refusal='it cannot be checked, as there is no find'
  [ -z "$ordain_exposed" ] || ordain_refusal="another user can write to $ordain_exposed"
}

ordain_check_format() {
  ordain_found=''
  [ ! -f "$ordain_state/format" ] || read -r ordain_found <"$ordain_state/format"
  if [ -n "$ordain_found" ] && [ "$ordain_found" != "$ORDAIN_FORMAT" ]; then
    ordain_refusal="it has format $ordain_found, and this version of Ordain reads format $ORDAIN_FORMAT"
  fi
}

# A folder that holds other things was named by mistake, and must not have its mode changed.
ordain_adopt() {
  for ordain_entry in "$ordain_state"/* "$ordain_state"/.[!.]*; do
    case ${ordain_entry##*/} in lock | lost+found) continue ;; esac
    [ -e "$ordain_entry" ] || continue
    [ -f "$ordain_state/format" ] || ordain_refusal='it holds files that are not Ordain'\''s'
  done
  [ -z "$ordain_refusal" ] || return 0
  ordain_errors=$({ chmod 700 "$ordain_state" && echo "$ORDAIN_FORMAT" >"$ordain_state/format"; } 2>&1) ||
    ordain_refusal="it cannot be written: $ordain_errors"
}

# The kernel drops this lock with the last process that holds descriptor 9, so it cannot go stale.
ordain_try_lock() {
  if command -v flock >/dev/null; then
    flock -n 9
  elif read -r ordain_self _ </proc/self/stat; then
    # Without flock, having the file open is the lock. Two that open it at once both give way, and try again.
    for ordain_open in /proc/[0-9]*/fd/9; do
      # shellcheck disable=SC3013
      [ "$ordain_open" = "/proc/$ordain_self/fd/9" ] || [ ! "$ordain_open" -ef "$ordain_state/lock" ] || return 1
    done
  elif command -v perl >/dev/null; then
    perl -e 'open(LOCK, ">&=9") and flock(LOCK, 6) or exit 1'
  else
    # FreeBSD's, which exits with 75 where another holds the lock. An older one takes no descriptor.
    lockf -s -t 0 9 && return
    [ $? = 75 ] || ordain_refusal='it cannot be locked: install flock or perl'
    return 1
  fi 2>/dev/null
}

ordain_make_scratch() {
  # A run that was killed with its guardian has left its own, which may hold secrets.
  ordain_left=''
  [ ! -f "$ordain_state/scratch" ] || read -r ordain_left <"$ordain_state/scratch"
  # shellcheck disable=SC3067
  case $ordain_left in /*/ordain.??????) [ ! -O "$ordain_left" ] || rm -rf "$ordain_left" ;; esac
  # In memory where possible, so that a full disk hides no error and stops no rollback.
  for ordain_base in /run /dev/shm "${TMPDIR:-/tmp}" "$ordain_state"; do
    [ -w "$ordain_base" ] && ordain_scratch=$(mktemp -d "$ordain_base/ordain.XXXXXX" 2>/dev/null) && break
  done
  printf '%s\n' "$ordain_scratch" 2>/dev/null >"$ordain_state/scratch"
}

ordain_open() {
  [ -e "$ordain_state" ] || return 0
  ordain_trust
  [ -n "$ordain_refusal" ] || ordain_check_format
}

# $1 names the holder; $2 is how many seconds of silence mean that the controller is gone.
ordain_lock() {
  if [ ! -e "$ordain_state" ]; then
    ordain_errors=$({ (umask 022 && mkdir -p "${ordain_state%/*}/") && mkdir -p "$ordain_state"; } 2>&1) || {
      ordain_refusal="it cannot be made: $ordain_errors"
      return
    }
  fi
  ordain_open
  [ -n "$ordain_refusal$ordain_found" ] || ordain_adopt
  [ -z "$ordain_refusal" ] || return 0
  command exec 9>>"$ordain_state/lock" || {
    ordain_refusal='its lock cannot be opened'
    return
  }
  if ordain_try_lock; then
    printf '%s\n' "$1" 2>/dev/null >"$ordain_state/holder"
    ordain_make_scratch
    ordain_guard "$2" </dev/null >/dev/null 2>&1 &
    ordain_guardian=$!
  else
    exec 9>&-
  fi
}

ordain_unlock() {
  # With a journal still to settle, the guardian stays.
  [ ! -d "$ordain_journal" ] || [ -e "$ordain_journal/settled" ] || return 0
  kill -KILL "$ordain_guardian"
  wait
  # A child of the guardian may outlive it, with a copy of the descriptor.
  ! command -v flock >/dev/null || flock -u 9
  exec 9>&-
  rm -rf "$ordain_scratch"
} 2>/dev/null

# Sets ordain_committed to the id of the transaction that wrote the ledger.
ordain_read_ledger_id() {
  ordain_committed=''
  [ ! -f "$ordain_state/ledger" ] || read -r _ _ ordain_committed _ <"$ordain_state/ledger"
}

ordain_show() {
  [ -f "$2" ] || return 0
  cat "$2"
  ordain_say "$1" "$?"
}

ordain_describe() {
  printf %s "$ordain_state"
  ordain_say state
  printf %s "$ordain_user"
  ordain_say user
  if [ -n "$ordain_refusal" ]; then
    printf %s "$ordain_refusal"
    ordain_say refusal
    return
  fi
  if [ -n "$ordain_scratch" ]; then ordain_say locked; else ordain_show holder "$ordain_state/holder"; fi
  if [ -d "$ordain_journal" ]; then
    if [ -n "$ordain_scratch" ] || (ordain_try_lock) 9<"$ordain_state/lock"; then ordain_say interrupted; else ordain_say busy; fi
  fi
  [ ! -e "$ordain_state/has-ledger" ] || ordain_say expected
  ordain_show ledger "$ordain_state/ledger"
  ordain_show delegates "$ordain_state/delegates"
  ordain_read_ledger_id
  ordain_show secrets "$ordain_state/contents/secrets-$ordain_committed"
  ordain_last=''
  for ordain_entry in "$ordain_state"/history/*; do [ ! -d "$ordain_entry" ] || ordain_last=${ordain_entry##*/}; done
  ordain_say last "$ordain_last"
}
