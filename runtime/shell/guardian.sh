# shellcheck shell=sh disable=SC2154
# The guardian shares the lock. It ends steps that pass their time limit and, when the controller
# dies or goes silent, lets the running step finish and settles the journal by itself.

ordain_alive() { [ -n "$1" ] && kill -0 "$1" 2>/dev/null; }

# The step's own shell stays stopped until the rest have gone, so that no rollback starts beside them.
ordain_end_step() {
  ordain_tree=$(ordain_freeze "$1")
  for ordain_pid in $ordain_tree; do
    [ "$ordain_pid" = "$1" ] || { kill -TERM "$ordain_pid" && kill -CONT "$ordain_pid"; }
  done
  sleep 2 9>&-
  for ordain_pid in $ordain_tree; do [ "$ordain_pid" = "$1" ] || ordain_kill_tree "$ordain_pid"; done
  kill -KILL "$1"
}

# One second of watching the running step.
ordain_tick() {
  sleep 1 9>&-
  ordain_running='' ordain_running_pid=''
  read -r ordain_running ordain_running_pid ordain_limit <"$ordain_scratch/running"
  if [ -z "$ordain_running_pid" ] || [ "$ordain_running_pid" != "$ordain_timed" ]; then
    ordain_timed=$ordain_running_pid ordain_age=0
    return
  fi
  ordain_age=$((ordain_age + 1))
  # Output is kept in memory, and only its end is ever shown.
  [ "$(wc -c <"$ordain_scratch/out.$ordain_running")" -lt 16777216 ] || true >"$ordain_scratch/out.$ordain_running"
  if [ "$ordain_age" -ge "$ordain_limit" ]; then
    true >"$ordain_scratch/late.$ordain_running"
    ordain_end_step "$ordain_running_pid"
  fi
}

ordain_take_over() {
  ordain_worker='' ordain_begun='' ordain_ended=''
  # A job claims "running" before it looks for "halt", so it either sees this or is seen.
  true >"$ordain_scratch/halt"
  read -r ordain_worker ordain_begun <"$ordain_scratch/job"
  read -r ordain_ended <"$ordain_scratch/job-ended"
  # The id of a job that has ended may be another process's by now.
  [ "$ordain_begun" != "$ordain_ended" ] || ordain_worker=''
  while ordain_tick && [ -n "$ordain_running" ] && ordain_alive "${ordain_running_pid:-$ordain_worker}"; do :; done
  ! ordain_alive "$ordain_worker" || ordain_kill_tree "$ordain_worker"
  [ -d "$ordain_scratch" ] || ordain_make_scratch
  rm -f "$ordain_scratch/halt" "$ordain_scratch/settling-ended"
  if [ -d "$ordain_journal" ] && [ ! -e "$ordain_journal/settled" ]; then
    {
      trap : HUP TERM PIPE
      ordain_settle
      true >"$ordain_scratch/settling-ended"
    } &
    while [ ! -e "$ordain_scratch/settling-ended" ] && ordain_alive "$!"; do ordain_tick; done
  fi
  rm -rf "$ordain_scratch"
}

ordain_guard() {
  trap : HUP TERM PIPE
  ordain_timed='' ordain_heard='' ordain_silence=0
  while ordain_alive "$$" && [ "$ordain_silence" -lt "$1" ]; do
    ordain_tick
    ordain_latest=''
    read -r ordain_latest <"$ordain_scratch/beat"
    if [ "$ordain_latest" = "$ordain_heard" ]; then ordain_silence=$((ordain_silence + 1)); else ordain_silence=0; fi
    ordain_heard=$ordain_latest
  done
  [ "$ordain_silence" -lt "$1" ] || kill -KILL "$$"
  ordain_take_over
}

# Moves the run into a systemd scope of its own, where neither restarting sshd nor ending the login
# session kills it. Over SSH ($2), the connection's own processes come along if they live in a service.
ordain_leave_cgroup() {
  [ "$ordain_uid" = 0 ] && [ -d /run/systemd/system ] && command -v systemd-run >/dev/null || return 0
  ordain_pids="$$ $ordain_guardian" ordain_pid=$$
  ordain_cgroup=$(cat /proc/$$/cgroup)
  case $2:$ordain_cgroup in
    ssh:*.service)
      while ordain_parent=$(sed -n 's/^PPid:[[:space:]]*//p' "/proc/$ordain_pid/status") &&
        [ "$(cat "/proc/$ordain_parent/cgroup")" = "$ordain_cgroup" ]; do
        ordain_pids="$ordain_pids $ordain_pid" ordain_pid=$ordain_parent
      done
      ;;
  esac
  # shellcheck disable=SC2016,SC2086
  echo $ordain_pids | systemd-run --scope --quiet --unit "ordain-$1" sh -c '
    read -r pids
    for procs in /sys/fs/cgroup$(sed -n "s/^0:://p" /proc/self/cgroup) /sys/fs/cgroup/systemd$(sed -n "s/^.*name=systemd://p" /proc/self/cgroup); do
      case $procs in *.scope) for pid in $pids; do echo "$pid" >"$procs/cgroup.procs"; done ;; esac
    done' 9>&-
} >/dev/null 2>&1
