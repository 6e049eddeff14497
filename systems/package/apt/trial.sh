# shellcheck shell=sh disable=SC2086
# Each key is "install NAME[=VERSION]", "remove NAME" or "purge NAME". Nothing is written, not even apt's cache.
set -f
try() { simulate -o Dir::Cache::pkgcache= --allow-change-held-packages --allow-downgrades "$@" || echo 'E: failed'; }

index_is_current() {
  ! sources_changed && [ -n "$(find /var/lib/apt/lists -name '*Packages*')" ] || return 1
  [ -z "$(find /var/lib/apt/lists /var/lib/apt/lists/partial -prune -mmin -60 2>/dev/null)" ] || return 0
  # A repository on this host can be looked at.
  for uri in $(apt-get -o Dir::Cache::pkgcache= update --print-uris | cut -d "'" -f 2); do
    case $uri in file:*) folder=${uri#file:} ;; *) return 1 ;; esac
    [ -z "$(find "${folder%/*}/" -maxdepth 1 -name 'Packages*' -newer /var/lib/apt/lists 2>/dev/null)" ] || return 1
  done
}

installs=
for key in "$@"; do
  case $key in
    install\ *) installs="$installs ${key#* }" ;;
  esac
done

# One simulation for all of a kind. Only if that meets an obstacle is each tried alone, to find whose it is.
together=
[ -z "$installs" ] || together=$(try install -- $installs)
# apt names all that it does not know, so those need no call of their own: with no index, that is all of them.
unknown=$(printf '%s\n' "$together" | sed -n 's/^E: Unable to locate package //p' | tr '\n' ' ')
if [ -n "$unknown" ]; then
  known='' together=''
  for spec in $installs; do
    case " $unknown" in
      *" ${spec%%=*} "*) printf '== install %s\nE: Unable to locate package %s\nE: failed\n' "$spec" "${spec%%=*}" ;;
      *) known="$known $spec" ;;
    esac
  done
  installs=$known
  [ -z "$installs" ] || together=$(try install -- $installs)
fi
printf '== together\n%s\n' "$together"
case $together in *'E: '* | *'Remv '* | *'held packages'*) installs_apart=1 ;; *) installs_apart= ;; esac
if [ -n "$installs_apart$unknown" ] && index_is_current; then printf '== index\ncurrent\n'; fi
[ -z "$installs_apart" ] || for spec in $installs; do printf '== install %s\n%s\n' "$spec" "$(try install -- "$spec")"; done

for key in "$@"; do
  verb=${key%% *} name=${key#* }
  [ "$verb" != install ] || continue
  targets=$(installed_as "$name")
  printf '== targets of %s\n%s\n== %s\n' "$key" "$targets" "$key"
  [ -n "$targets" ] || continue
  try remove -- $targets
  echo "== facts of $key"
  dpkg-query -W -f '${Essential} ${Protected}|${Pre-Depends}, ${Depends}\n' -- $targets
  [ "$verb" = purge ] || continue
  echo "== deleted by $key"
  targets="$targets $(orphans_after $targets)"
  conffiles_of $targets
  for target in $targets; do
    dpkg-query --control-show "$target" postrm 2>/dev/null |
      sed -nE "s/^(.*[[:space:];&|])?((rm|deluser|userdel|delgroup) .*)/whatever the script of $target removes with: \\2/p"
  done
done

echo '== held'
dpkg-query -W -f '${db:Status-Want} ${Package}\n' | sed -n 's/^hold //p'
