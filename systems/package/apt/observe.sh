# shellcheck shell=sh disable=SC2154
export LC_ALL=C LANGUAGE=
installed=$(dpkg-query -W -f '${Package}|${Architecture}|${Status}|${Version}|${Provides}\n')
printf '== packages\n%s\n== marks\n' "$installed"
[ ! -r /var/lib/apt/extended_states ] || while IFS= read -r line; do echo "$line"; done </var/lib/apt/extended_states

# apt is slow, and is asked only whether a name that another package provides is also a real package's.
echo '== real'
provided=$(printf '%s\n' "$installed" "$@" | awk -F '|' '
  NF == 1 { if ($1 in provided && !($1 in present)) print; next }
  $3 ~ / (installed|triggers-.*)$/ {
    present[$1]
    gsub(/ \([^)]*\)/, "", $5)
    for (i = split($5, names, ", "); i > 0; i--) provided[names[i]]
  }')
# shellcheck disable=SC2086
[ -z "$provided" ] || apt-cache -o Dir::Cache::pkgcache= -o APT::Cmd::Pattern-Only=true madison -- $provided
