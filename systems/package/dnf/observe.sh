# shellcheck shell=sh disable=SC2086,SC2154
case $(readlink -f "$(command -v dnf)") in */dnf5) echo 'this host has dnf 5, and only dnf 4 is supported' >&2 && exit 1 ;; esac
installed=$(rpm -qa --qf '%{NAME} %{ARCH} %{EVR}\n')
printf '== packages\n%s\n== native\n' "$installed"
rpm --eval '%{_arch}'
echo '== held'
list_held

missing=$(printf '%s\n' "$installed" "$@" | awk 'NF > 1 { present[$1]; present[$1 "." $2] } NF == 1 && !($1 in present)')
echo '== automatic'
# dnf is slow to start, and is not asked about packages that are not there.
if [ "$all" = true ] || [ "$missing" != "$(printf '%s\n' "$@")" ]; then list_automatic; fi

[ -n "$missing" ] || exit 0
provided=$(rpm -qa --qf '[%{PROVIDENAME} %{=NAME}\n]' |
  MISSING=$missing awk 'BEGIN { for (i = split(ENVIRON["MISSING"], names); i > 0; i--) wanted[names[i]] } $1 in wanted')
printf '== provided\n%s\n== real\n' "$provided"
# The index is read only to tell whether a name that another package provides is also a real package's.
# shellcheck disable=SC2046
[ -z "$provided" ] || dnf --quiet --cacheonly --noplugins repoquery --qf '%{name}\n' $(echo "$provided" | cut -d ' ' -f 1) 2>/dev/null || true
