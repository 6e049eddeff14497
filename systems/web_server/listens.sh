# shellcheck shell=sh disable=SC2154
# Succeeds if the process in $pid_file has a socket that listens on $port.
read -r pid <"$pid_file"
sockets=$(ls -l "/proc/$pid/fd")
for table in /proc/net/tcp /proc/net/tcp6; do
  [ -r "$table" ] || continue
  inodes=$(awk -v port="$(printf ':%04X$' "$port")" '$4 == "0A" && $2 ~ port { print $10 }' "$table")
  for inode in $inodes; do
    case $sockets in *"socket:[$inode]"*) exit 0 ;; esac
  done
done
echo "The server does not listen on port $port. Another program may have it; the server's error log says." >&2
exit 1
