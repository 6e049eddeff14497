# shellcheck shell=sh disable=SC2154
export LC_ALL=C LANGUAGE=
# apt is slow, and is asked only whether a name that another package provides is also a real package's.
{ dpkg-query -W -f '${Package}|${Architecture}|${Status}|${Version}|${Provides}\n' && echo '== marks'; } | awk -F '|' '
  BEGIN { for (i = 1; i < ARGC; i++) asked[ARGV[i]]; ARGC = 1; print "== packages" }
  { print; last = $0 }
  $3 ~ / (installed|triggers-.*)$/ {
    present[$1]
    if ($5 == "") next
    gsub(/ \([^)]*\)/, "", $5)
    for (i = split($5, names, ", "); i > 0; i--) provided[names[i]]
  }
  END {
    if (last != "== marks") exit 2
    while ((getline line <"/var/lib/apt/extended_states") > 0) print line
    print "== real"
    fflush()
    # Not through a pipe: some awks do not give the status of one.
    for (name in asked) if (name in provided && !(name in present) && name !~ /[^-+.:_A-Za-z0-9]/) doubts = doubts " " name
    if (doubts != "" && system("apt-cache -o Dir::Cache::pkgcache= -o APT::Cmd::Pattern-Only=true madison --" doubts)) exit 100
  }' "$@"
