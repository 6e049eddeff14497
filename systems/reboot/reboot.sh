# shellcheck shell=sh
init=
[ ! -r /proc/1/comm ] || read -r init </proc/1/comm
if [ -d /run/systemd/system ]; then
  systemctl reboot
elif [ "$init" = openrc-init ]; then
  openrc-shutdown --reboot now
else
  reboot
fi
