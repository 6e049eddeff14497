# shellcheck shell=sh disable=SC2154
if [ "$all" = 1 ]; then
  for path in /etc/init.d/*; do
    case " $* $reserved " in *" ${path##*/} "*) continue ;; esac
    case $path in *.dpkg-* | *.rpm* | *~) ;; *) set -- "$@" "${path##*/}" ;; esac
  done
fi

if command -v update-rc.d >/dev/null; then printf '== tools\nupdate-rc.d\n'; fi
for name in "$@"; do
  if [ ! -f "/etc/init.d/$name" ] || [ ! -x "/etc/init.d/$name" ]; then continue; fi
  printf '== found\n%s\n== script %s\n' "$name" "$name"
  traits=$(read_script "$name")
  echo "$traits"
  case $traits in *status=1*)
    code=0
    status_of "$name" || code=$?
    echo "code=$code"
    ;;
  esac
  if [ -n "${ORDAIN_IMAGE-}" ]; then echo offline=1; fi
  if [ -L "/run/openrc/started/$name" ]; then echo marked=1; fi
  echo "== links $name"
  links_of "$name"
done
