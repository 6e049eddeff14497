# shellcheck shell=sh disable=SC2154
# The loop that serves the controller. It only reads: jobs run in the background and own standard output,
# so that heartbeats are heard during a long step. The bootstrap sets ordain_mark and ordain_blocks.

PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
export PATH
umask 077
cd / || exit
ordain_job='' ordain_scratch='' ordain_beat=0 ordain_upload_error=''

# Ends a section of output.
ordain_say() { printf '\n%s %s\n' "$ordain_mark" "$*"; }

# Becomes the program that copies exactly $1 bytes of standard input, and reads no further.
ordain_take() {
  if [ -n "$ordain_blocks" ]; then exec dd bs="$1" count=1 iflag=fullblock; else exec dd bs=1 count="$1"; fi 2>/dev/null
}

# A frame that was cut off lacks its last line, and is never run. A short one has no size, and costs no process.
ordain_read_frame() {
  if [ -n "$1" ]; then
    ordain_frame=$(ordain_take "$1")
  else
    ordain_frame='' ordain_line=''
    while [ "$ordain_line" != "#$ordain_mark" ] && IFS= read -r ordain_line; do
      ordain_frame="$ordain_frame
$ordain_line"
    done
  fi
  case $ordain_frame in *"#$ordain_mark") ;; *) ordain_leave ;; esac
}

ordain_children() {
  if [ -r /proc/1/stat ]; then
    grep -ls "^PPid:[[:space:]]*$1\$" /proc/[0-9]*/status | cut -d/ -f3
  else
    ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1 }'
  fi
}

# Stops a process and all below it, so that none can start another, and prints their ids.
ordain_freeze() {
  kill -STOP "$1" 2>/dev/null || return 0
  echo "$1"
  for ordain_child in $(ordain_children "$1"); do ordain_freeze "$ordain_child"; done
}

ordain_kill_tree() {
  # shellcheck disable=SC2046
  kill -KILL $(ordain_freeze "$1") 2>/dev/null
}

# The controller is gone. Where a guardian holds the lock, it sees this shell end and takes over.
ordain_leave() {
  [ -n "$ordain_scratch" ] || [ -z "$ordain_job" ] || ordain_kill_tree "$ordain_job"
  exit 1
}

# Runs the text $2 as the user $1, or as ourselves. The text travels in the environment, which other users cannot read.
# It gets a process group of its own, so that a `kill 0` in it does not end the run.
ordain_as_user() {
  ORDAIN_SCRIPT="unset ORDAIN_SCRIPT; $2"
  export ORDAIN_SCRIPT
  # shellcheck disable=SC2016
  set -- "$1" 'set -eu; eval "$ORDAIN_SCRIPT"'
  ordain_apart=$(PATH=$ordain_path command -v setsid) || true
  ordain_wanted=$ordain_uid
  [ -z "$1" ] || ordain_wanted=$(PATH=$ordain_path id -u -- "$1")
  if [ "$ordain_wanted" = "$ordain_uid" ]; then
    exec ${ordain_apart:+"$ordain_apart"} /bin/sh -c "$2"
  elif [ "$ordain_uid" != 0 ]; then
    echo "Only root can run a script as $1: pass -b." >&2
    exit 1
  elif ordain_switch=$(PATH=$ordain_path command -v runuser); then
    exec ${ordain_apart:+"$ordain_apart"} "$ordain_switch" -u "$1" -- /bin/sh -c "$2"
  fi
  ordain_switch=$(PATH=$ordain_path command -v su)
  # Only BSD's id has -P. Its su has no -s: with -m it starts root's own shell, which may be csh, and sets no HOME.
  if ordain_account=$(PATH=$ordain_path id -P -- "$1" 2>/dev/null); then
    ordain_account=${ordain_account%:*}
    HOME=${ordain_account##*:} USER=$1 LOGNAME=$1 exec "$ordain_switch" -m "$1" -c "exec /bin/sh -c '$2'"
  fi
  exec "$ordain_switch" -s /bin/sh -c "$2" -- "$1"
}

# Runs ordain_script, which only reads, with no file of its own: section "out", then section "err" with its status.
ordain_look() {
  {
    ordain_errors=$(
      exec 2>&1 >&3 3>&- 9>&-
      set -eu
      umask 022
      export ORDAIN_STATE="${ordain_state-}"
      ordain_script
    )
    ordain_status=$?
  } 3>&1
  ordain_say out "$1"
  printf %s "$ordain_errors"
  ordain_say err "$1" "$ordain_status"
}

# Copies standard input in large pieces, since each small write would travel as a packet of its own.
ordain_gather() {
  if [ -n "$ordain_blocks" ]; then dd bs=65536 iflag=fullblock 2>/dev/null; else cat; fi
}

# dd takes the whole block before it writes, so a full disk does not leave part of it in the stream.
ordain_append() {
  [ -n "$ordain_upload_error" ] && ordain_upload=/dev/null
  if [ -n "$ordain_blocks" ]; then
    ordain_errors=$(dd bs="$1" count=1 iflag=fullblock 2>&1 >&4)
  else
    ordain_errors=$(ordain_take "$1" | { cat 2>&1 >&4 || { cat >/dev/null && false; }; })
  fi 4>>"$ordain_upload" || ordain_upload_error="$ordain_upload: $ordain_errors"
}

# Standard error carries the answers to heartbeats, with what the running step has printed past offset $2.
ordain_answer() {
  if [ -n "$1" ] && [ -s "$ordain_scratch/out.$1" ]; then
    tail -c "+$(($2 + 1))" "$ordain_scratch/out.$1" | head -c 16384
  fi
  ordain_say pong "$1" "$2"
} >&2

# Leaves the text $2 under the name $1 for the guardian, if there is one.
ordain_note() { [ -z "$ordain_scratch" ] || echo "$2" 2>/dev/null >"$ordain_scratch/$1"; }

# Starts the text in ordain_frame as a job. The outer shell tells of its end, however that comes.
ordain_start_job() {
  [ -z "$ordain_job" ] || wait "$ordain_job"
  {
    (eval "$ordain_frame") 2>&1
    ordain_say 'done' "$?"
    ordain_note job-ended "$ordain_beat"
  } </dev/null &
  ordain_job=$!
  ordain_note job "$ordain_job $ordain_beat"
}

ordain_prepare() {
  ordain_path=$PATH
  # As "uid=0(root) gid=...", or with no name where the account has none. It saves observers a process, and is not
  # exported, so a script that runs as another user lacks it.
  unset ordain_identity
  ordain_identity=$(LC_ALL=C id)
  ordain_user=${ordain_identity#uid=}
  ordain_uid=${ordain_user%%[!0-9]*} ordain_user=${ordain_user%% gid=*}
  ordain_user=${ordain_user#*\(}
  ordain_user=${ordain_user%\)}
}

ordain_serve() {
  while read -r ordain_verb ordain_size ordain_offset; do
    ordain_beat=$((ordain_beat + 1))
    ordain_note beat "$ordain_beat"
    case $ordain_verb in
      ping) ordain_answer "$ordain_size" "$ordain_offset" ;;
      append) ordain_append "$ordain_size" ;;
      set)
        ordain_read_frame "$ordain_size"
        eval "$ordain_frame"
        ;;
      job)
        ordain_read_frame "$ordain_size"
        ordain_start_job
        ;;
      bye)
        [ -z "$ordain_scratch" ] || ordain_unlock
        ordain_say bye
        exit 0
        ;;
      *) ordain_leave ;;
    esac
  done
  ordain_leave
}
