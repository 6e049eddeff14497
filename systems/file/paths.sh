# shellcheck shell=sh disable=SC2034,SC2154,SC2015,SC2164
# Reaching a path without following a link that a less privileged user could have planted.
# A folder is entered one name at a time and then used by relative names, so that what was
# checked cannot be swapped for something else afterwards.

unset CDPATH
newline='
'
me=''

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Prints a letter and its parts, for an observer. Nothing that it prints can hold $boundary.
record() {
  printf '%s\n%s' "$boundary" "$1"
  shift
  for part; do printf '%s:%s' "$boundary" "$part"; done
}

is_there() { [ -e "$1" ] || [ -L "$1" ]; }

# Sets its_uid, its_gid, its_mode and its_links. Arguments are those of stat.
inspect() {
  inspected=$(stat -c '%u %g %a %h' "$@" 2>/dev/null) || inspected=$(stat -f '%u %g %Mp%03Lp %l' "$@") || exit 1
  read -r its_uid its_gid its_mode its_links <<END
$inspected
END
}

know_me() { [ -n "$me" ] || me=$(id -u) my_group=$(id -g); }

is_trusted() { [ "$1" = 0 ] || { know_me && [ "$1" = "$me" ]; }; }

# Whether others may write to what was last inspected. An ordinary user's own group does not count.
is_shared() {
  [ $((0$its_mode & 02)) = 0 ] || return 0
  [ $((0$its_mode & 020)) != 0 ] && know_me && { [ "$me" = 0 ] || [ "$its_gid" != "$my_group" ]; }
}

# Whether another user could replace an entry of ours in the current folder.
is_exposed() {
  inspect .
  ! is_trusted "$its_uid" || { is_shared && [ $((0$its_mode & 01000)) = 0 ]; }
}

# Enters the folder $1 of the current one, and no other.
descend() {
  set -- "$1" "${PWD%/}/$1"
  cd -P "./$1" 2>/dev/null || return 1
  [ "$PWD" = "$2" ] || fail "$2 was replaced by a link while Ordain was entering it"
}

# Puts the target of the link $name in front of the $rest of the path.
take_link() {
  hops=$((hops + 1))
  [ "$hops" -le 40 ] || fail "${PWD%/}/$name is in a loop of links"
  inspect "./$name"
  is_trusted "$its_uid" || fail "${PWD%/}/$name is a link that belongs to uid $its_uid, and Ordain follows no link that another user could plant"
  ! is_exposed || fail "${PWD%/}/$name is a link in a folder that another user can write to, and Ordain follows no link that another user could plant"
  pointee=$(readlink -n "./$name" && echo .) || exit 1
  case $pointee in /*) cd / ;; esac
  rest=${pointee%.}${rest:+/$rest}
}

# Enters the folder that holds the path $1, and sets $name. With a $2, a link at the path is followed too.
# Returns 1 where a folder on the way is missing or closed.
locate() {
  name=${1##*/} rest=${1%/*}
  if [ -n "$name" ] && cd -P "${rest:-/}" 2>/dev/null && [ "$PWD" = "${rest:-/}" ]; then
    [ -n "$2" ] && [ -L "./$name" ] || return 0
  fi
  cd / && rest=$1 hops=0
  while [ -n "$rest" ]; do
    name=${rest%%/*}
    case $rest in */*) rest=${rest#*/} ;; *) rest='' ;; esac
    case $name in
      '' | .) continue ;;
      ..) cd -P .. && continue ;;
    esac
    if [ -L "./$name" ] && [ -n "$rest$2" ]; then
      take_link
    elif [ -z "$rest" ]; then
      return 0
    else
      descend "$name" || return 1
    fi
  done
  name=${PWD##*/}
  name=${name:-.}
  cd -P ..
}

# Refuses a file that another user could have hard-linked into the current folder. It has been inspected.
mind_hard_links() {
  [ "$its_links" -gt 1 ] || return 0
  linked_uid=$its_uid
  inspect .
  ! is_shared && { is_trusted "$its_uid" || [ "$its_uid" = "$linked_uid" ]; } ||
    fail "${PWD%/}/$name has other hard links, and is in a folder where another user could have planted it"
}

# Sets $sha256 to the words that start a program which prints SHA-256 digests.
find_sha256() {
  for sha256 in sha256sum 'shasum -a 256' 'sha256 -r'; do
    ! command -v "${sha256%% *}" >/dev/null || break
  done
}

# Becomes that program, for the files that are named or else for its input.
sha256_of() {
  find_sha256
  # shellcheck disable=SC2086
  exec $sha256 "$@"
}
