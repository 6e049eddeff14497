# shellcheck shell=sh disable=SC2154,SC2086,SC2046,SC2016
# What a call and its undo share under any package manager. In $ORDAIN_SAVED:
#   touched    the packages that the call may change      packages, auto   all packages before it, and their marks
#   paths      what was in /etc and /var before it        accounts         the users and groups
#   active     the services that were running             begun            all of this is on disk
#   records    Ordain's own records                       old/             the packages that were there
SAVED=${ORDAIN_SAVED-}
TAB=$(printf '\t')

list_paths() {
  {
    find /etc /var/lib/systemd/deb-systemd-* -xdev || true
    find /var/* /opt /srv /home /usr/local/* /usr/sbin/policy-rc.d -maxdepth 1 ! -path '/var/tmp/*' || true
  } 2>/dev/null |
    grep -vE '^(/etc/(g?shadow-|passwd-|group-|sub[ug]id-|\.pwd\.lock)|/usr/sbin/.*|/var/cache/.*|/var/lib/(dnf|rpm)(/.*)?)$' | sort
}

list_accounts() { awk -F: '{ print (FILENAME ~ /passwd/ ? "user:" : "group:") $1 }' /etc/passwd /etc/group | sort; }

# The addresses of what is there now and was not before the call; of a new folder, only the folder.
list_new() {
  list_accounts | comm -13 "$SAVED/accounts" -
  list_paths | comm -13 "$SAVED/paths" - |
    awk '{ new[$0]; parent = $0; sub(/\/[^\/]*$/, "", parent) } !(parent in new) { print "file:" $0 }'
}

# What the scripts of packages may add to, or stop.
save_surroundings() {
  list_accounts >"$SAVED/accounts"
  list_paths >"$SAVED/paths"
  if [ -d /run/systemd/system ]; then
    systemctl list-units --plain --no-legend --state=active --type=service,socket,timer,path | awk '{ print $1 }'
  else
    find /run -maxdepth 2 -name '*.pid' -printf '%f\n' | sed 's/\.pid$//; p; s/d$//'
  fi >"$SAVED/active"
}

begin() {
  find "$SAVED" -exec sync {} +
  : >"$SAVED/begun"
  sync "$SAVED/begun" "$SAVED"
}

save_records() {
  mkdir -p "$RECORDS"
  cp -R "$RECORDS" "$SAVED/records"
}

restore_records() {
  diff -r "$SAVED/records" "$RECORDS" >/dev/null 2>&1 || { rm -rf "$RECORDS" && cp -R "$SAVED/records" "$RECORDS"; }
}

# Adds the words $2 to the record $1, and takes the words $3 out.
update_record() {
  printf '%s\n' $(cat "$RECORDS/$1" 2>/dev/null) $2 | grep -vxF "$(printf '%s\n' '' $3)" | sort -u >"$RECORDS/$1.new"
  mv "$RECORDS/$1.new" "$RECORDS/$1"
}

# Records that the packages $1 are new, and that what else is new came with those of them that have scripts, $2.
record_arrivals() {
  update_record brought "$1" ''
  [ -z "$1" ] || list_new | MAKERS=$(printf '%s ' ${2:-$1}) awk '{ print $0 "\t" ENVIRON["MAKERS"] }' >>"$RECORDS/made"
}

# A path that came with several packages is of those that ship it, or the file that it links to. Call it while they are
# still there, with a command that lists the files of a package.
credit_made() {
  [ -f "$RECORDS/made" ] || return 0
  {
    for maker in $(awk -F '\t' '$2 ~ / ./ { print $2 }' "$RECORDS/made" | tr ' ' '\n' | sort -u); do
      "$@" "$maker" 2>/dev/null | sed -n "s|^/|ships$TAB$maker$TAB/|p"
    done
    while IFS=$TAB read -r what makers; do
      target=$what
      [ ! -L "${what#file:}" ] || target=$(readlink -m "${what#file:}") || target=$what
      printf 'made\t%s\t%s\t%s\n' "$what" "$makers" "$target"
    done <"$RECORDS/made"
  } | awk -F '\t' '
    # A package may list as /lib what lies in /usr/lib.
    function place(path) { sub(/^(file:)?(\/usr)?/, "", path); return path }
    $1 == "ships" { ships[$2, place($3)] }
    $1 == "made" {
      own = ""
      count = split($3, makers, " ")
      for (i = 1; i <= count; i++)
        if ((makers[i], place($2)) in ships || (makers[i], place($4)) in ships) own = own makers[i] " "
      print $2 "\t" (own == "" ? $3 : own)
    }' >"$RECORDS/made.new"
  mv "$RECORDS/made.new" "$RECORDS/made"
}

# Lists as kept what came with the removed packages $1 and is still there, but for the paths $2.
list_made() {
  [ -f "$RECORDS/made" ] || return 0
  accounts=$(list_accounts)
  sort -u "$RECORDS/made" | while IFS=$TAB read -r what makers; do
    case $what in
      file:*) [ -e "${what#file:}" ] || [ -L "${what#file:}" ] || continue ;;
      *) echo "$accounts" | grep -qxF "$what" || continue ;;
    esac
    printf '%s\t%s\n' "$what" "$makers" >&3
    maker=$(printf '%s\n' $makers | grep -m 1 -xF "$(printf '%s\n' $1)") || continue
    [ "${makers% }" = "$maker" ] || maker="$maker, or with a package that was installed along with it"
    printf '%s\n' "$2" | grep -qxF "${what#file:}" || printf 'ordain-kept: %s\tit came with %s\n' "$what" "$maker"
  done 3>"$RECORDS/made.new"
  mv "$RECORDS/made.new" "$RECORDS/made"
}

list_left_behind() {
  list_new | awk '{ print "ordain-kept: " $0 "\ta package that came and went again left it behind" }'
}

# $1 is the manager's command.
list_dependencies_kept() {
  for name in $to_auto; do
    ! is_recorded brought "$name" ||
      printf 'ordain-kept: package:%s\tit came as a dependency, and `%s autoremove` takes it once nothing needs it\n' "$name" "$1"
  done
}

# Starts those of the unit files on its input that were active before the call.
restart_as_before() {
  units=$(sed -n 's|.*/systemd/system/||p' | grep -xFf "$SAVED/active") || return 0
  [ -d /run/systemd/system ] || return 0
  systemctl daemon-reload
  systemctl start -- $units
}
