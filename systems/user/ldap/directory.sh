# shellcheck shell=sh disable=SC2154
# Asks and changes an LDAP directory with OpenLDAP's clients. The password reaches them through a pipe.

ldap() {
  client=$1
  shift
  case ${setting_start_tls-}:$setting_uri in
    :ldap://localhost | :ldap://localhost[:/]* | :ldap://127.0.0.1 | :ldap://127.0.0.1[:/]*) ;;
    :ldap://* | true:*) set -- -ZZ "$@" ;;
  esac
  set -- -H "$setting_uri" -o nettimeout=20 "$@"
  if [ -z "${setting_bind_dn-}" ]; then
    "$client" -Q -Y EXTERNAL "$@"
  else
    printf %s "$setting_password" | "$client" -x -D "$setting_bind_dn" -y /dev/fd/0 "$@"
  fi
}

search() { ldap ldapsearch -LLL -o ldif-wrap=no -E pr=500/noprompt -b "$setting_base" "$@"; }

# Prints the entries that match $filter, and then those of the class $related that share a gid with one of them.
observe_directory() {
  printf '\n== directory\n'
  # shellcheck disable=SC2086
  found=$(search "$filter" $attributes)
  printf '%s\n' "$found"
  gids=$(printf '%s\n' "$found" | sed -n 's/^gidNumber: \([0-9]*\)$/(gidNumber=\1)/p' | sort -u | tr -d '\n')
  [ -n "$related" ] && [ -n "$gids" ] || return 0
  [ "${#gids}" -lt 50000 ] || gids='(gidNumber=*)'
  # A group may be the primary one of more users than the server lists (status 4). To know some is enough.
  search "(&(objectClass=$related)(|$gids))" objectClass uid cn uidNumber gidNumber memberUid ||
    { [ $? = 4 ] && [ "$related" = posixAccount ]; }
}

# free_number [NUMBER...]: the one after the last that an account of the directory or the host has, clear of the list.
free_number() {
  in_use=$(search '(|(objectClass=posixAccount)(objectClass=posixGroup))' uidNumber gidNumber) || return
  { printf '%s\n' "$in_use" | sed -n 's/^[ug]idNumber: //p' && cut -d: -f3 /etc/passwd /etc/group; } |
    awk -v first="$setting_first_id" -v last="$setting_last_id" -v declared="$*" '
      BEGIN { number = first + 0; count = split(declared, list, " "); for (i = 1; i <= count; i++) taken[list[i]] }
      $1 + 0 >= number && $1 + 0 <= last + 0 { number = $1 + 1 }
      END {
        while (sprintf("%.0f", number) in taken) number++
        if (number > last + 0) { print "no number up to last_id, " last ", is free" >"/dev/stderr"; exit 1 }
        printf "%.0f\n", number
      }'
}

# The gid of the group $group, which $group_filter finds if the host does not have it.
gid_of_group() {
  number=$(awk -F: '$1 "" == ENVIRON["group"] { print $3; exit }' /etc/group)
  [ -n "$number" ] || number=$(search "$group_filter" gidNumber | sed -n 's/^gidNumber: //p' | sed -n 1p)
  [ -n "$number" ] || { echo "there is no group $group" >&2 && return 1; }
  echo "$number"
}

# A private group gets its user's number, where that is free.
gid_beside_uid() {
  holders=$(cut -d: -f3 /etc/group | grep -x "$1" || true)$(search "(&(objectClass=posixGroup)(gidNumber=$1))" 1.1 | sed -n /^dn/p)
  if [ -z "$holders" ]; then echo "$1"; else free_number; fi
}

# The change number $2 in the file $1.
record() { awk -v RS= -v wanted="$2" 'NR == wanted' "$1"; }
send() { ldap ldapmodify -f /dev/fd/3 "$@" 3<&0 >/dev/null; }

# The whole of each entry that is to go, with the attributes that Ordain knows nothing of.
save_entries() {
  for place in $(seq "$count"); do
    dn=$(record "$changes" "$place" | sed -n '1{s/^dn:: //;h;}; /^changetype: delete$/{g;p;}' | base64 -d)
    [ -z "$dn" ] || ldap ldapsearch -LLL -s base -b "$dn" >"$ORDAIN_SAVED/entry.$place"
  done
}

# A directory has no transactions, and other hosts write to it too. So the undo is told how far this step got.
note_progress() { echo "$1" >"$ORDAIN_SAVED/reached" && sync "$ORDAIN_SAVED/reached" "$ORDAIN_SAVED"; }

forget_cached() {
  if command -v nscd >/dev/null; then nscd -i passwd -i group || true; fi
  if command -v sss_cache >/dev/null; then sss_cache -E || true; fi
} 2>/dev/null

# Makes the changes, after choosing the numbers that they leave open. "$@" are those that goals declare.
change_directory() {
  new_number='' primary_gid=''
  if grep -q '@NEW@$' "$changes"; then new_number=$(free_number "$@"); fi
  if grep -q '@PRIVATE@$' "$changes"; then primary_gid=$(gid_beside_uid "${uid:-$new_number}"); fi
  if grep -q '@GROUP@$' "$changes"; then primary_gid=$(gid_of_group); fi
  for place in $(seq "$count"); do
    note_progress "$place"
    status=0
    record "$changes" "$place" | sed "s/@NEW@\$/$new_number/; s/@PRIVATE@\$/$primary_gid/; s/@GROUP@\$/$primary_gid/" |
      send || status=$?
    [ "$status" != 0 ] || continue
    # From 128 up, the link failed, and the change may have been made.
    [ "$status" -ge 128 ] || note_progress $((place - 1))
    [ "$status" != 32 ] || echo "New entries go under $setting_users and $setting_groups in $setting_base, which must exist." >&2
    return 1
  done
  forget_cached
}

undo_changes() {
  [ -s "$ORDAIN_SAVED/reached" ] || return 0
  read -r place <"$ORDAIN_SAVED/reached"
  while [ "$place" -gt 0 ]; do
    status=0
    if [ -f "$ORDAIN_SAVED/entry.$place" ]; then
      send -a <"$ORDAIN_SAVED/entry.$place" || status=$?
    else
      record "$changes" "$place" | send || status=$?
    fi
    # These say that it is so already: no such value, the value is there, no such entry, the entry is there.
    case $status in 0 | 16 | 20 | 32 | 68) ;; *) return 1 ;; esac
    place=$((place - 1))
  done
  forget_cached
}
