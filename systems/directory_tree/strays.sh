# shellcheck shell=sh disable=SC2154,SC2016
# What in the current folder is not as a tree's goal says. $spared has a line for each path that another goal looks
# after: "./PATH", or "./PATH/" for all beneath it too; or "home:USER" or "keys:USER", which only the host can place.
# $stencils has one for folders, programs and other files.

# Prints what each stray should be, as a listing. Sets nothing, and fails with its reason.
strays() {
  case $newline$spared$newline in
    *"$newline./$newline"*) fail "$PWD cannot be exact, as an archive or a checkout fills that very folder" ;;
  esac
  spared=$(place_spared && mount_points)
  odd=$(odd_names)
  [ -z "$odd" ] || fail "${PWD%/}${odd#.} has a control character in its name: rename it, or exclude its folder"
  new_uid=$(uid_of "$owner") new_gid=$(gid_of "$group")
  {
    tag_text K "$spared"
    case $ORDAIN_STATE/ in "${PWD%/}"/*) printf 'K\t.%s/\n' "${ORDAIN_STATE#"${PWD%/}"}" ;; esac
    find . -xdev ! -path '*[[:cntrl:]]*' | as_listing '?' | survey | tag N
  } | excluded=$excluded settings="$exact:$recurse:$new_uid:$new_gid:$stencils" listings '
    function stenciled(mode, stencil,  digit, bit, made, value, out) {
      for (digit = 0; digit < 4; digit++) {
        value = 0
        for (bit = 0; bit < 3; bit++) {
          made = substr(stencil, digit * 3 + bit + 1, 1)
          value = value * 2 + (made == "." ? int(substr(mode, digit + 1, 1) / (bit == 0 ? 4 : bit == 1 ? 2 : 1)) % 2 : made)
        }
        out = out value
      }
      return out
    }
    BEGIN { split(ENVIRON["settings"], set, ":") }
    $1 == "K" {
      if (sub(/\/$/, "", $2)) apart[$2]; else declared[$2]
      for (p = $2; p != "."; p = parent(p)) needed[parent(p)]
    }
    $1 == "N" && $2 != "-" {
      if (($6 in apart) || (parent($6) in apart) || matches($6, "excluded")) {
        apart[$6]
        for (p = $6; p != "."; p = parent(p)) needed[parent(p)]
      } else if (!($6 in declared)) all[++count] = line()
    }
    END {
      for (i = 1; i <= count; i++) {
        split(all[i], now, OFS)
        if (set[1] == "true" && now[5] != "." && !(now[5] in needed)) { print nothing(now[5]); continue }
        if (set[2] != "true") continue
        split(now[3], ids, ":")
        owner = (set[3] == "" ? ids[1] : set[3]) ":" (set[4] == "" ? ids[2] : set[4])
        mode = now[2]
        # What one user made setuid must not come to run as another.
        if (now[1] == "f" && owner != now[3]) mode = stenciled(mode, "00..........")
        if (now[1] ~ /[df]/) mode = stenciled(mode, set[now[1] == "d" ? 5 : substr(mode, 2) ~ /[1357]/ ? 6 : 7])
        if (mode owner != now[2] now[3]) print now[1], mode, owner, "?", now[5]
      }
    }'
}

place_spared() {
  printf '%s\n' "$spared" | while IFS= read -r entry; do
    case $entry in ./*) printf '%s\n' "$entry" && continue ;; '') continue ;; esac
    home=$(home_in "$(account_of "${entry#*:}" 2>/dev/null)")
    case $home in /*) home=$(cd -P "$home" 2>/dev/null && printf %s "${PWD%/}") || continue ;; *) continue ;; esac
    case $entry in home:*) place=$home/ ;; *) place=$home/.ssh/authorized_keys ;; esac
    case $place in "${PWD%/}"/?*) printf '.%s\n' "${place#"${PWD%/}"}" ;; esac
  done
}

# find -xdev lists a mount point, and enters a bind mount of the same file system.
mount_points() {
  [ -r /proc/self/mounts ] || return 0
  top=${PWD%/}/ awk '{
    count = split($2, pieces, /\\134/)
    for (i = 1; i <= count; i++) { gsub(/\\040/, " ", pieces[i]); point = (i == 1 ? "" : point "\\") pieces[i] }
    if (index(point, ENVIRON["top"]) == 1) print "./" substr(point, length(ENVIRON["top"]) + 1) "/"
  }' /proc/self/mounts
}

# One that is excluded, or another goal's, is not in the way.
odd_names() {
  { tag_text K "$spared"; find . -xdev -name '*[[:cntrl:]]*' -prune -exec sh -c '
    for odd; do printf %s "$odd" | tr "[:cntrl:]" "?"; echo; done' sh {} + | tag N; } | excluded=$excluded listings '
    $1 == "K" && sub(/\/$/, "", $2) { apart[$2] }
    $1 == "N" && !matches($2, "excluded") {
      for (p = $2; p != "." && !(p in apart);) p = parent(p)
      if (p == "." && !said++) print $2
    }'
}

# An account that is not there yet gives an id that nothing has.
uid_of() { case $1 in *[!0-9]*) id -u -- "$1" 2>/dev/null || echo none ;; *) echo "$1" ;; esac; }

gid_of() {
  case $1 in *[!0-9]*) ;; *) echo "$1" && return ;; esac
  if command -v getent >/dev/null; then
    getent group "$1"
  elif command -v dscacheutil >/dev/null; then
    dscacheutil -q group -a name "$1" | wanted=$1 awk '$1 == "gid:" { print ENVIRON["wanted"] "::" $2 }'
  else
    cat /etc/group
  fi | wanted=$1 awk -F : '$1 == ENVIRON["wanted"] && !found++ { print $3 } END { if (!found) print "none" }'
}

# Takes a tree's settings, as seven arguments.
settle_on() { exact=$1 recurse=$2 owner=$3 group=$4 stencils=$5 excluded=$6 spared=$7; }
