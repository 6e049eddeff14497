# shellcheck shell=sh disable=SC2154,SC2015
# The journal: running steps, undoing them, and committing. What matters after a crash is said by
# the names of empty files, which cannot be torn.
#   id-ID, format-N      which transaction this is
#   undo.ORDER.WAVE      runnable undo scripts, in the order of their names
#   marks/armed.WAVE     that wave's undo and saved files are on disk
#   marks/started.CALL, marks/undone.CALL, and marks/said.CALL for what an undo printed
#   settled              a rollback has run to its end
# Functions here report through variables: a shell ignores `set -e` below an `if` or `||`.

ordain_fail() {
  printf '%s\n' "$*"
  ordain_say fault
  exit 1
}

# A container keeps its kernel's boot id, so the start time of its first process counts too.
ordain_boot() { cat /proc/sys/kernel/random/boot_id && cut -d' ' -f22 /proc/1/stat; } 2>/dev/null

ordain_flush() { sync -f "$ordain_state" 2>/dev/null || sync; }

ordain_mark_durably() {
  ordain_errors=$({ true >"$ordain_journal/marks/$1"; } 2>&1) || return 1
  sync "$ordain_journal/marks/$1" "$ordain_journal/marks" 2>/dev/null || sync
}

# Fails unless the file system of the path $1, which need not exist, has $2 KiB free.
ordain_need_space() {
  while [ ! -d "$1" ]; do set -- "${1%/*}" "$2" && set -- "${1:-/}" "$2"; done
  ordain_free=$(df -Pk "$1" 2>/dev/null | awk 'NR == 2 { print $4 }')
  [ "${ordain_free:-$2}" -ge "$2" ] || ordain_fail "No space left for $1: this run needs $2 KiB there, and $ordain_free KiB are free."
}

ordain_begin() {
  mkdir -p "$ordain_journal/marks" "$ordain_journal/saved" "$ordain_journal/staged" "$ordain_state/history" \
    "$ordain_state/contents" &&
    true >"$ordain_journal/id-$1" && true >"$ordain_journal/format-$ORDAIN_FORMAT" &&
    # Given back when a rollback starts, which may be because the disk is full.
    dd if=/dev/urandom of="$ordain_journal/reserve" bs=65536 count=4 2>/dev/null ||
    ordain_fail "The journal cannot be written in $ordain_state: no space is left there, or it is read-only."
  ordain_boot >"$ordain_journal/boot"
  return 0
}

# Runs ordain_script as call $1, for at most $2 seconds, prints the end of its output, and sets ordain_status.
ordain_call() {
  echo "$1" >"$ordain_scratch/running"
  if [ -e "$ordain_scratch/halt" ]; then
    true >"$ordain_scratch/running"
    exit 1
  fi
  (
    set -eu
    umask 022
    ordain_number=${1#*-}
    export ORDAIN_STATE="$ordain_state" ORDAIN_SAVED="$ordain_journal/saved/${ordain_number%_*}"
    ordain_script
  ) </dev/null >>"$ordain_scratch/out.$1" 2>&1 9>&- &
  echo "$1 $! $2" >"$ordain_scratch/running"
  wait "$!" 2>/dev/null
  ordain_status=$?
  # A signal that this shell traps ends the wait, but not the step.
  while [ "$ordain_status" -gt 128 ] && ordain_alive "$!"; do
    wait "$!" 2>/dev/null
    ordain_status=$?
  done
  true >"$ordain_scratch/running"
  [ ! -e "$ordain_scratch/late.$1" ] || ordain_status=late
  if [ -s "$ordain_scratch/out.$1" ]; then
    tail -c 262144 "$ordain_scratch/out.$1"
    true >"$ordain_scratch/out.$1"
  fi
}

ordain_end_call() {
  ordain_say "$1" "$2" "$ordain_status"
  [ "$ordain_status" = 0 ] || exit 1
}

ordain_save() {
  [ ! -e "$ordain_scratch/abort" ] || exit 1
  ordain_call "save-$1" "$2"
  ordain_end_call saved "$1"
}

ordain_check_uploads() {
  [ -z "$ordain_upload_error" ] || ordain_fail "Could not write $ordain_upload_error"
}

ordain_arm() {
  ordain_flush
  ordain_mark_durably "armed.$1" || ordain_fail "The journal cannot be written: $ordain_errors"
}

# $2 is "safe" where undoing a step that never began does no harm; its mark can then wait for the next flush.
ordain_start() {
  [ ! -e "$ordain_scratch/abort" ] || exit 1
  ordain_say starting "$1"
  if [ "$2" = safe ]; then
    true >"$ordain_journal/marks/started.$1" || ordain_fail 'The journal cannot be written: no space is left.'
  else
    ordain_mark_durably "started.$1" || ordain_fail "The journal cannot be written: $ordain_errors"
  fi
}

ordain_run() {
  ordain_start "$1" "$3"
  ordain_call "run-$1" "$2"
  ordain_end_call ran "$1"
}

# A call that is undone by several actions has the undos CALL_0, CALL_1 and so on.
ordain_undo() {
  [ ! -e "$ordain_journal/marks/undone.$1" ] && [ ! -e "$ordain_scratch/undone.$1" ] || return 0
  [ -e "$ordain_journal/marks/started.${1%_*}" ] || [ "$3:$ordain_rebooted" = safe:yes ] || return 0
  # The output waits in a file: with the link cut, a write to it could block the rollback.
  ordain_call "undo-$1" "$2" >"$ordain_scratch/said.$1"
  [ "$ordain_status" != late ] || echo "It did not end within $2 seconds." >>"$ordain_scratch/said.$1"
  if [ "$ordain_status" = 0 ]; then
    true >"$ordain_scratch/undone.$1"
    [ "$3" = safe ] || ordain_mark_durably "undone.$1"
  fi
  ordain_tried="$ordain_tried $1"
}

# An undo that only a controller can run. One that is there is asked, and settles again once it has answered.
# A host that is alone goes on with the rest, and leaves this to the next controller.
ordain_undo_there() {
  [ -n "${ordain_answered+yes}" ] && [ -e "$ordain_journal/marks/started.${1%_*}" ] || return 0
  case " $ordain_answered " in *" $1 "*) return 0 ;; esac
  [ ! -e "$ordain_journal/marks/undone.$1" ] || return 0
  [ -z "$ordain_tried" ] || ordain_record_undone
  ordain_say wanted "$1"
  ordain_report
  exit 0
}

# Takes the controller's word that the undo $1 ended with the status $2, saying $3.
ordain_take_answer() {
  printf %s "$3" >"$ordain_scratch/said.$1"
  [ "$2" = 0 ] || return 0
  true >"$ordain_scratch/undone.$1"
  ordain_mark_durably "undone.$1"
}

# Marks follow the flush, so that after a power cut no mark claims an undo that did not reach the disk.
ordain_record_undone() {
  sync
  for ordain_id in $ordain_tried; do
    [ ! -e "$ordain_scratch/undone.$ordain_id" ] || true >"$ordain_journal/marks/undone.$ordain_id"
    [ ! -s "$ordain_scratch/said.$ordain_id" ] || cp "$ordain_scratch/said.$ordain_id" "$ordain_journal/marks/"
  done 2>/dev/null
  ordain_flush
}

ordain_roll_back() {
  rm -f "$ordain_journal/reserve" "$ordain_journal/settled" "$ordain_journal"/ledger "$ordain_scratch"/late.*
  rm -rf "$ordain_journal/staged"
  ordain_undo_since 0
  true >"$ordain_journal/settled"
}

# Undoes the waves after wave $1.
ordain_undo_since() {
  ordain_rebooted=yes
  ordain_booted=$(ordain_boot)
  [ -z "$ordain_booted" ] || [ "$ordain_booted" != "$(cat "$ordain_journal/boot" 2>/dev/null)" ] || ordain_rebooted=no
  for ordain_file in "$ordain_journal"/undo.*; do
    [ -e "$ordain_journal/marks/armed.${ordain_file##*.}" ] && [ "${ordain_file##*.}" -gt "$1" ] || continue
    ordain_tried=''
    # Checked first, as a syntax error in a sourced file would end the whole rollback.
    # shellcheck disable=SC1090
    if sh -n "$ordain_file" 2>/dev/null; then . "$ordain_file"; fi
    [ -z "$ordain_tried" ] || ordain_record_undone
  done
}

ordain_is_committed() {
  ordain_read_ledger_id
  [ -e "$ordain_journal/id-$ordain_committed" ]
}

# Leaves the host wholly old or wholly new: the ledger's id says which.
ordain_settle() {
  if ordain_is_committed; then true >"$ordain_journal/settled"; else ordain_roll_back; fi
}

# All that a controller needs to verify the outcome, be it this run's or a later one.
ordain_report() {
  ! ordain_is_committed || ordain_say committed
  for ordain_file in "$ordain_journal"/id-* "$ordain_journal"/marks/* "$ordain_scratch"/undone.*; do
    echo "${ordain_file##*/}"
  done
  ordain_say marks
  ordain_show record "$ordain_journal/record"
  for ordain_file in "$ordain_journal"/wave.*; do
    [ ! -e "$ordain_journal/marks/armed.${ordain_file##*.}" ] || ordain_show wave "$ordain_file"
  done
  for ordain_file in "$ordain_journal"/marks/said.*; do
    [ -e "$ordain_scratch/${ordain_file##*/}" ] || ordain_show "said ${ordain_file##*.}" "$ordain_file"
  done
  for ordain_file in "$ordain_scratch"/said.*; do
    [ ! -s "$ordain_file" ] || ordain_show "said ${ordain_file##*.}" "$ordain_file"
  done
}

# Copies the file $2 to $1 in the state folder. A saved hard link would not do: its file may still be written.
ordain_keep() {
  cat "$2" >"$ordain_journal/kept" && mv -f "$ordain_journal/kept" "$ordain_state/$1" ||
    ordain_fail "Earlier contents cannot be kept as $ordain_state/$1."
}

# Removes the contents that are not among the names in $1.
ordain_sweep_contents() {
  for ordain_file in "$ordain_state"/contents/*; do
    case " $1 " in *" ${ordain_file##*/} "*) ;; *) printf '%s\n' "${ordain_file##*/}" ;; esac
  done | (cd "$ordain_state/contents" && xargs rm -f)
}

ordain_commit() {
  [ ! -e "$ordain_scratch/abort" ] || exit 1
  sync
  mv -f "$ordain_journal/ledger" "$ordain_state/ledger" || ordain_fail 'The ledger cannot be replaced.'
  sync "$ordain_state" 2>/dev/null || sync
  ordain_say committed
}

# Turns the journal into the history entry $1 with the outcome $2.
ordain_archive() {
  rm -f "$ordain_journal/reserve"
  true >"$ordain_journal/outcome-$2"
  [ "$2" != committed ] || true >"$ordain_state/has-ledger"
  mv "$ordain_journal" "$ordain_state/history/$1" || return
  set -- "$ordain_state/history/$1" "$2"
  [ "$2" != rolled_back ] || rm -rf "$1/saved"
  rm -rf "$1"/undo.* "$1"/wave.* "$1/marks" "$1/staged"
  ordain_tidy_scratch
}

# For a journal under which nothing was changed.
ordain_discard() {
  rm -rf "$ordain_journal"
  ordain_tidy_scratch
}

ordain_tidy_scratch() {
  find "$ordain_scratch" \( -name 'undone.*' -o -name 'said.*' -o -name 'late.*' \) -exec rm -f {} +
}

# Keeps the last $1 transactions, none older than $2 days; and always the newest, which numbers the next,
# and those named in $3, which the ledger needs.
ordain_trim_history() {
  ordain_keep_count=$1 ordain_days=$2 ordain_needed=$3
  set -- "$ordain_state"/history/*
  while [ $# -gt 1 ]; do
    [ $# -gt "$ordain_keep_count" ] || [ -n "$(find "$1" -prune -mtime "+$((ordain_days - 1))")" ] || break
    case " $ordain_needed " in *" ${1##*/} "*) ;; *) rm -rf "$1" ;; esac
    shift
  done
}
