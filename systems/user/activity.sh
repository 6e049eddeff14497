# shellcheck shell=sh
export LC_ALL=C
echo '== users'
cat /etc/passwd
printf '\n== groups\n'
cat /etc/group
printf '\n== sharing a group\n'
for name in "$@"; do
  record=${ORDAIN_STATE:-/nonexistent}/systems/user/$name
  [ ! -r "$record" ] || while read -r fact; do [ "$fact" != shared-group ] || printf '%s\n' "$name"; done <"$record"
done
echo '== without a home'
while IFS=: read -r user _ _ _ _ folder _; do
  case " $* " in *" $user "*) [ -e "$folder" ] || printf '%s\n' "$user" ;; esac
done </etc/passwd
echo '== processes'
grep -sHE '^(Name|State|Uid|NSsid):' /proc/[0-9]*/status || true
grep -sHE '^0::|name=systemd:' /proc/[0-9]*/cgroup || true

# As for usermod, a process in a container or a chroot is no obstacle.
echo '== elsewhere'
for process in /proc/[0-9]*; do
  # shellcheck disable=SC3013
  [ "$process/root" -ef / ] || [ ! -e "$process/root" ] || echo "${process#/proc/}"
done

[ -d /run/systemd/system ] || exit 0
echo '== units'
systemctl show --property=Id,MainPID,User -- '*.service'
# A unit that is neither running nor enabled is not loaded, and may yet be started by the same plan.
echo '== files'
grep -rsH '^User=' /etc/systemd/system /usr/lib/systemd/system /usr/local/lib/systemd/system || true
