# shellcheck shell=sh disable=SC2154,SC2086,SC2046
# Lists of packages are split on purpose: their names hold no white space and no wildcard.
DNF_CONF=/etc/dnf/dnf.conf
VERSIONLOCKS=/etc/dnf/plugins/versionlock.list

# Plugins may call home, and are not needed to read or set marks.
local_dnf() { dnf --quiet --noplugins --disablerepo='*' --disableexcludes=all "$@"; }

# "NAME NAME.ARCH NEVRA" for each, in the order of rpm's database.
list_packages() { rpm -qa --qf '%{NAME} %{NAME}.%{ARCH} %{NEVRA}\n'; }

list_automatic() {
  reasons=$(local_dnf repoquery --installed --qf '%{name} %{reason}\n') || return
  echo "$reasons" | awk '$2 ~ /dependency/ { print $1 }' | sort -u
}

# What rpm says for the query "$@", without its remarks on what it does not find.
query() { rpm -q "$@" 2>/dev/null | grep -vE '^(no package|package .* is not installed|\(contains no files\))' || true; }

# A name that is installed stands for itself, and a virtual one for its installed providers.
installed_as() {
  if rpm -q --quiet -- "$1"; then echo "$1"; else query --whatprovides --qf '%{NAME}\n' -- "$1" | sort -u; fi
}

# The installed packages that the packages "$@" require.
needed_by() {
  query --qf '[%{REQUIRENAME}\n]' -- "$@" | grep -v '^rpmlib(' | sort -u |
    { xargs -r -d '\n' rpm -q --whatprovides --qf '%{NAME}\n' -- 2>/dev/null || true; } | awk 'NF == 1' | sort -u
}

# The packages that could not stay without "$@", however indirectly.
dependents_of() {
  dependents=
  while more=$(rpm -e --test --allmatches -- "$@" $dependents 2>&1 | sed -n 's/.* is needed by (installed) //p' |
    sed 's/-[^-]*-[^-]*$//' | sort -u | grep -vxF "$(printf '%s\n' "$@" $dependents)"); do
    dependents="$dependents $more"
  done
  [ -z "$dependents" ] || printf '%s\n' $dependents
}

# The names and patterns that dnf.conf excludes, and the names that the versionlock plugin pins.
list_holds() {
  [ ! -r "$DNF_CONF" ] || awk '
    /^\[/ { is_main = /^\[main\]/ }
    /^[^ \t]/ { is_list = is_main && sub(/^exclude(pkgs)?[ \t]*=/, "") }
    is_list { gsub(/,/, " "); for (i = 1; i <= NF; i++) print $i }' "$DNF_CONF"
  [ ! -r "$VERSIONLOCKS" ] || sed -nE 's/^([0-9]+:)?([^#!].*)-[^-]*-[^-]*$/\2/p' "$VERSIONLOCKS"
}

list_held() (
  holds=$(list_holds)
  [ -n "$holds" ] || exit 0
  set -f
  list_packages | while read -r name qualified _; do
    # shellcheck disable=SC2254
    for hold in $holds; do case $name in $hold) printf '%s\n' "$name" "$qualified" && break ;; esac; done
  done
)

# The options that let dnf see the packages "$@", if one is held. The callers see to it that no other held one changes.
unlocking() {
  { list_held && cat "$RECORDS/held" 2>/dev/null; } | grep -qxF "$(printf '%s\n' "$@" | sed 's/=.*//')" || return 0
  echo --disableexcludes=main --disableplugin=versionlock
}

# NAME=VERSION as dnf writes it.
specs_of() { printf '%s\n' "$@" | sed -E 's/^(.*)\.(noarch|x86_64|i686|aarch64|ppc64le|s390x)=(.*)/\1-\3.\2/; s/=/-/'; }

# What dnf would do: "in|out|unused NAME NEVRA" for each package of its table, or its words after "failed".
simulate() {
  said=$(dnf --assumeno --color=never --setopt=debuglevel=2 --setopt=installonly_limit=0 "$@" 2>&1) || true
  case $said in *'Transaction Summary'* | *'Nothing to do.'*) ;; *)
    echo failed
    printf '%s\n' "$said" | grep -vE '^(Last metadata|\(try to add|Unable to detect|Unable to read consumer)' || true
    return 0
    ;;
  esac
  # A row with a long name is broken over two lines.
  printf '%s\n' "$said" | awk '
    /^[^ ]/ {
      kind = /^(Installing( (weak )?dependencies| group\/module packages)?|Upgrading|Downgrading):$/ ? "in" : \
        /^Removing unused dependencies:$/ ? "unused" : /^Removing( dependent packages)?:$/ ? "out" : ""
      next
    }
    kind == "" { next }
    $1 == "replacing" { other = $2; sub(/\.[^.]*$/, "", other); if (other != word[1]) print "out", other; next }
    {
      row = row " " $0
      if (split(row, word, " ") < 5) next
      print kind, word[1], word[1] "-" word[3] "." word[2]
      row = ""
    }'
}

# The names on the lines of a simulation that start with $1.
packages_on() { awk -v kind="$1" '$1 == kind && !seen[$2]++ { print $2 }'; }

# What Ordain brought as a dependency, and nothing needs once "$@" have gone.
orphans_after() {
  [ -s "$RECORDS/brought" ] || return 0
  orphans=$(simulate --disablerepo='*' $(unlocking "$@") --setopt=clean_requirements_on_remove=1 remove "$@" |
    packages_on unused | grep -xFf "$RECORDS/brought" | grep -vxF "$(list_held)") || return 0
  # An orphan that Ordain did not bring stays, and so does what it depends on.
  if rpm -e --test --allmatches -- "$@" $orphans 2>/dev/null; then
    echo "$orphans"
    return
  fi
  for orphan in $orphans; do
    dependents_of "$@" "$orphan" | grep -qvxF "$orphans" || echo "$orphan"
  done
}

sources_changed() {
  [ -d /var/cache/dnf ] || return 0
  oldest=$(find /var/cache/dnf -maxdepth 3 -name '*primary*' -printf '%T@ %p\n' | sort -n | sed -n '1s/[^ ]* //p')
  [ -z "$oldest" ] || [ -n "$(find /etc/yum.repos.d -newer "$oldest" 2>/dev/null)" ]
}
