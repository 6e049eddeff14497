# shellcheck shell=sh disable=SC2154
# Without Pattern-Only, a name that apt does not know is tried as a regular expression.
simulate() {
  apt-get --simulate --quiet -o APT::Cmd::Pattern-Only=true -o Dir::Log::Planner= -o APT::Get::Show-User-Simulation-Note=0 \
    -o APT::Get::AutomaticRemove=false "$@" 2>&1
}

# The packages on the lines of a simulation that start with the pattern $1.
packages_on() { awk -v verb="^($1)\$" '$1 ~ verb && !seen[$2]++ { print $2 }'; }

# A name that is installed stands for itself, and a virtual one for its installed providers.
installed_as() {
  dpkg-query -W -f '${db:Status-Status}|${Package}|${Architecture}|${Provides}\n' | NAME=$1 awk -F '|' '
    $1 == "not-installed" { next }
    $2 == ENVIRON["NAME"] || $2 ":" $3 == ENVIRON["NAME"] { own = 1 }
    $1 != "config-files" {
      gsub(/ \([^)]*\)/, "", $4)
      if (index(", " $4 ", ", ", " ENVIRON["NAME"] ", ")) providers = providers $2 "\n"
    }
    END { printf "%s", own ? ENVIRON["NAME"] "\n" : providers }'
}

# What Ordain brought as a dependency, and nothing needs once "$@" have gone.
orphans_after() {
  [ -s "$RECORDS/brought" ] || return 0
  orphans=$(simulate -o APT::Get::AutomaticRemove=true -o APT::AutoRemove::SuggestsImportant=false \
    --allow-change-held-packages remove -- "$@" | packages_on 'Remv|Purg' | grep -xFf "$RECORDS/brought") || return 0
  # An orphan that Ordain did not bring stays, and so does what it depends on.
  # shellcheck disable=SC2086
  if ! takes_more "$@" $orphans; then
    echo "$orphans"
    return
  fi
  for orphan in $orphans; do
    simulate remove -- "$@" "$orphan" | packages_on 'Remv|Purg' | grep -qvxF "$(printf '%s\n' "$@" "$orphans")" ||
      echo "$orphan"
  done
}

takes_more() {
  simulate --allow-change-held-packages remove -- "$@" | packages_on 'Remv|Purg' | grep -qvxF "$(printf '%s\n' "$@")"
}

conffiles_of() { dpkg-query -W -f '${Conffiles}\n' -- "$@" 2>/dev/null | sed -nE 's/^ (.*) ([0-9a-f]{32}|newconffile)( [a-z -]+)?$/\1/p'; }

sources_changed() {
  [ -n "$(find /etc/apt/sources.list /etc/apt/sources.list.d -newer /var/lib/apt/lists 2>/dev/null)" ]
}
