# shellcheck shell=sh disable=SC2154,SC2086,SC2046,SC2016
# Lists of packages are split on purpose: their names hold no white space and no wildcard.

apt_get() {
  unattended apt-get --quiet --assume-yes -o APT::Cmd::Pattern-Only=true -o APT::Get::AutomaticRemove=false \
    -o "DPkg::Lock::Timeout=$lock_timeout" -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-confdef \
    -o Dpkg::Options::=--force-confold --allow-downgrades --allow-change-held-packages "$@"
}

refresh_index() {
  await_lock "$lock_timeout"
  apt_get update
}

# Builds the package $1 again, in the folder $2, from its installed files. A conffile that is gone gets a stand-in.
repack() {
  stage=$2/stage
  mkdir -p "$stage/DEBIAN"
  dpkg-query --listfiles -- "$1" >"$2/list"
  # "PATH<TAB>WHERE IT IS", without the folders that hold others: on this host those may be links, as /lib is.
  awk '/^\// { path[++count] = $0; at[count] = $0; sub(/\/[^\/]*$/, ""); folder[$0]; next }
    /^(locally diverted|diverted by)/ { sub(/^[^\/]*/, ""); at[count] = $0 }
    END { for (i = 1; i <= count; i++) if (path[i] != "/." && !(path[i] in folder)) print path[i] "\t" at[i] }' "$2/list" |
    while IFS=$TAB read -r path at; do
      [ -e "$at" ] || [ -L "$at" ] || continue
      if [ "$path" = "$at" ]; then
        printf '.%s\n' "$path"
      else
        mkdir -p "$stage${path%/*}" && cp -a "$at" "$stage$path"
      fi
    done >"$2/files"
  tar -C / --no-recursion --verbatim-files-from -T "$2/files" -cf - | tar -C "$stage" -xpf -
  # Folders that dpkg has to make again get the owner and mode that they have now.
  (cd "$stage" && find . -mindepth 1 -type d ! -name DEBIAN -printf '%p/.\0') |
    tar -C / --null --no-recursion -T - -cf - | tar -C "$stage" -xpf -

  for member in $(dpkg-query --control-list "$1"); do
    [ "$member" = conffiles ] || cp -p "$(dpkg-query --control-path "$1" "$member")" "$stage/DEBIAN/$member"
  done
  awk '/^[^ ]/ { skip = /^(Status|Conffiles|Config-Version|Triggers-[A-Za-z]+):/ } !skip' "$2/stanza" >"$stage/DEBIAN/control"
  grep -xFf "$2/list" "$2/conffiles" | while IFS= read -r path; do
    [ -e "$stage$path" ] || [ -L "$stage$path" ] || { mkdir -p "$stage${path%/*}" && : >"$stage$path"; }
    printf '%s\n' "$path" >>"$stage/DEBIAN/conffiles"
  done
  dpkg-deb --nocheck -Znone --build "$stage" "$2/package.deb" >"$2/log" 2>&1 || { cat "$2/log" && return 1; }
  rm -rf "$stage" "$2/files" "$2/list"
}

save_package() {
  old=$SAVED/old/$1
  mkdir -p "$old"
  dpkg-query --status -- "$1" >"$old/stanza"
  conffiles_of "$1" >"$old/conffiles"
  {
    cat "$old/conffiles"
    [ "$2" != config-files ] || printf '%s\n' "/var/lib/dpkg/info/${1%:*}".list "/var/lib/dpkg/info/${1%:*}".postrm
  } | while IFS= read -r path; do
    if [ -e "$path" ] || [ -L "$path" ]; then printf '.%s\n' "$path"; fi
  done | tar -C / --acls --xattrs --no-recursion --verbatim-files-from -T - -cf "$old/conffiles.tar"
  [ "$2" = config-files ] || repack "$1" "$old"
}

# Journals the marks of the packages "$@".
save_marks() {
  printf '%s\n' "$@" | sed "s/:$(dpkg --print-architecture)\$//" | sort -u >"$SAVED/touched"
  list_packages >"$SAVED/packages"
  apt-mark showauto >"$SAVED/auto"
  save_records
}

# Journals the packages "$@" themselves.
save_packages() {
  save_marks "$@"
  known=$(awk 'FILENAME ~ /touched$/ { touched[$1]; next } $1 in touched { print $1 "|" $2 }' \
    "$SAVED/touched" "$SAVED/packages")
  for each in $known; do save_package "${each%|*}" "${each#*|}"; done
  save_surroundings
}

# A virtual name has no marks of its own, so only those of the list $2 that are in $real get the verb $1.
mark_real() {
  [ -z "$2" ] || mark "$1" "$(printf '%s\n' $2 | sed "s/:$(dpkg --print-architecture)\$//" | grep -xF "$real" || true)"
}

set_marks() {
  if [ -n "$to_hold$to_release$to_auto$to_manual" ]; then
    real=$(list_packages | awk '$2 == "installed" { print $1 }')
    mark_real hold "$to_hold"
    mark_real unhold "$to_release"
    mark_real auto "$to_auto"
    mark_real manual "$to_manual"
  fi
  newly_held=$(for name in $to_hold; do [ "$(field_in "$name" 4 "$SAVED/packages")" = hold ] || echo "$name"; done)
  update_record held "$newly_held" "$to_release"
}

mark_packages() {
  await_lock "$lock_timeout"
  save_marks "$@"
  begin
  set_marks
  list_dependencies_kept apt
}

fetch() {
  trial=$(simulate --allow-downgrades --allow-change-held-packages --no-remove install -- "$@") ||
    { printf '%s\n' "$trial" && return 1; }
  apt_get --no-remove --download-only install -- "$@"
}

install_packages() {
  await_lock "$lock_timeout"
  names=$(printf '%s\n' "$@" | sed 's/=.*//')
  choose_saved "$@"
  set -- $wanted
  # An old index shows as a name that is not known, or as a file that the mirror no longer has.
  if [ "$must_refresh" = true ] || sources_changed || ! fetch "$@" >/dev/null 2>&1; then
    refresh_index || echo 'ordain-note: the index of packages could not be refreshed in full'
    fetch "$@"
  fi
  changing=$(echo "$trial" | packages_on Inst)
  for name in $(apt-mark showhold | grep -xF "$changing"); do
    case " $to_hold $to_release " in *" $name "*) ;; *) echo "This would change $name, which is held." && return 1 ;; esac
  done
  save_packages $changing $names
  begin
  trap restore_policy EXIT
  [ "$may_start" = true ] || forbid_starts
  apt_get --no-remove install -- "$@"
  restore_policy
  settle_revived
  set_marks

  brought=$(printf '%s\n' $changing | awk 'FILENAME ~ /packages$/ { if ($2 == "installed") had[$1]; next }
    NF && !($1 in had)' "$SAVED/packages" -)
  scripted=$(for name in $brought; do [ -z "$(dpkg-query --control-path "$name" postinst)" ] || printf '%s ' "$name"; done)
  record_arrivals "$brought" "$scripted"
}

remove_packages() {
  await_lock "$lock_timeout"
  named=$(for name in "$@"; do installed_as "$name"; done)
  [ -n "$named" ] || return 0
  going=$(simulate --allow-change-held-packages remove -- $named | packages_on 'Remv|Purg')
  allowed=$(echo "$named" && dpkg-query -W -f '${Pre-Depends},${Depends}\n' -- $named | tr -s ',| ' '\n')
  for name in $going; do
    echo "$allowed" | grep -qE "^$(echo "$name" | sed 's/[.+]/\\&/g')(:|\$)" ||
      { echo "This would also remove $name, which is not declared absent." && return 1; }
  done
  going="$named $going $(orphans_after $named $going)"
  purged=$(for name in $to_purge; do installed_as "$name"; done)
  if [ "$purged" = "$named" ]; then
    purged=$going
  elif [ -n "$purged" ]; then
    purged="$purged $(orphans_after $purged)"
  fi

  save_packages $going
  begin
  trap restore_policy EXIT
  forbid_starts
  credit_made dpkg-query --listfiles --
  needed=$(brought_for $going)
  apt_get remove -- $going
  [ -z "$purged" ] || drop_apt_cache
  [ -z "$purged" ] || unattended dpkg --purge --force-hold -- $purged 2>&1
  restore_policy
  update_record brought '' "$going"
  update_record held '' "$going"
  list_remains $going
  list_protected $needed
}

# Those that Ordain brought among the packages "$@" and all that they depend on.
brought_for() {
  [ -s "$RECORDS/brought" ] || return 0
  apt-cache depends --recurse --installed --no-suggests --no-conflicts --no-breaks --no-replaces --no-enhances -- "$@" |
    grep -xFf "$RECORDS/brought" || true
}

# Lists as kept those of the packages "$@" that stay, although no package that was asked for needs them.
list_protected() {
  staying=$(printf '%s\n' "$@" | grep -sxFf "$RECORDS/brought") || return 0
  for name in $(echo "$staying" | grep -vxF "$(brought_for $(apt-mark showmanual))" | sort); do
    printf 'ordain-kept: package:%s\tit came as a dependency, and apt keeps it or a package that needs it\n' "$name"
  done
}

list_remains() {
  conffiles_of "$@" | while IFS= read -r path; do
    [ ! -e "$path" ] || printf 'ordain-kept: file:%s\tit configures a removed package, and only purging deletes it\n' "$path"
  done
  for name in $(list_packages | awk '$2 == "config-files" { print $1 }' | grep -xF "$(printf '%s\n' "$@")"); do
    printf 'ordain-kept: package:%s\tit is removed, and dpkg remembers its configuration\n' "$name"
  done
  list_made "$*" "$(conffiles_of "$@")"
}
