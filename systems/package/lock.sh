# shellcheck shell=sh disable=SC2154
# Waits $1 seconds at most, while the manager's `lock_holder` names someone who has $LOCK.
await_lock() {
  waited=0
  while holder=$(lock_holder) && [ -n "$holder" ]; do
    [ "$waited" != 0 ] || echo "ordain-note: waited for $holder, which held $LOCK"
    [ "$waited" -lt "$1" ] || { echo "$holder still holds $LOCK after $waited seconds." && return 1; }
    sleep 1
    waited=$((waited + 1))
  done
}
