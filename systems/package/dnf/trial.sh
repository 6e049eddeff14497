# shellcheck shell=sh disable=SC2086,SC2046
# Each key is "install NAME[=VERSION]", "remove NAME" or "purge NAME". No repository is contacted.
try() {
  set -- --cacheonly $(unlocking "$@") '--setopt=*.skip_if_unavailable=0' install $(specs_of "$@")
  tried=$(simulate "$@")
  case $tried in failed*--allowerasing* | failed*conflicts*) tried=$(simulate --allowerasing "$@") ;; esac
  printf '%s\n' "$tried"
}

installs=$(printf '%s\n' "$@" | sed -n 's/^install //p')
held=$(list_held)

# One simulation for all. Only for a conflict, a removal or a hold is each tried alone, to find whose it is.
together=
[ -z "$installs" ] || together=$(try $installs)
printf '== together\n%s\n' "$together"
case $together in
  failed*'no cache for'*) ;;
  failed*) sources_changed || [ -n "$(find /var/cache/dnf -maxdepth 3 -name '*primary*' -mmin +60)" ] || printf '== index\ncurrent\n' ;;
esac
case $together in
  failed*Problem*) ;;
  failed*) installs= ;;
  *) echo "$together" | grep -q '^out ' || echo "$together" | packages_on in | grep -qxF "${held:-/}" || installs= ;;
esac
for spec in $installs; do printf '== install %s\n%s\n' "$spec" "$(try "$spec")"; done

for key in "$@"; do
  verb=${key%% *}
  [ "$verb" != install ] || continue
  targets=$(installed_as "${key#* }")
  printf '== targets of %s\n%s\n' "$key" "$targets"
  [ -n "$targets" ] || continue
  others=$(dependents_of $targets)
  printf '== %s\n%s\n== needed by %s\n' "$key" "$others" "$key"
  [ -z "$others" ] || needed_by $targets
  [ "$verb" = purge ] || continue
  echo "== deleted by $key"
  query --configfiles -- $targets $(orphans_after $targets)
done

printf '== held\n%s\n== protected\n' "$held"
cat /etc/dnf/protected.d/*.conf 2>/dev/null || true
echo
