# shellcheck shell=sh disable=SC2154
if [ "$all" = 1 ]; then
  set -f
  # shellcheck disable=SC2046
  set -- "$@" $({
    systemctl list-unit-files --no-legend --type=service
    systemctl list-units --all --plain --no-legend --type=service
  } | awk '$1 !~ /@\.service$/ && !seen[$1]++ { print $1 }')
  set +f
fi
[ $# != 0 ] || exit 0

echo '== asked'
printf '%s\n' "$@"
echo '== units'
if [ -n "${ORDAIN_IMAGE-}" ]; then
  show_offline "$@"
else
  systemctl show --property=Id,LoadState,ActiveState,SubState,UnitFileState,SourcePath,Type,RemainAfterExit \
    --property=User,Group,DynamicUser,CanReload,RefuseManualStart,RefuseManualStop,TriggeredBy -- "$@"
fi

# systemd says nothing of a masked unit's file or links, nor of an init script's.
for unit in "$@"; do
  echo "== files of $unit"
  for folder in $folders; do
    for file in "$folder/$unit" "$folder/${unit%%@*}@.${unit##*.}"; do
      if [ -f "$file" ]; then echo "$file"; fi
      case $unit in *@*) ;; *) break ;; esac
    done
  done
  echo "== links to $unit"
  for link in /etc/systemd/system/*.wants/"$unit" /etc/systemd/system/*.requires/"$unit"; do
    if [ -L "$link" ]; then echo "$link"; fi
  done
  echo "== script links to $unit"
  for link in /etc/rc[2-5].d/S[0-9][0-9]"${unit%.service}"; do
    if [ -L "$link" ]; then echo "$link"; fi
  done
done
