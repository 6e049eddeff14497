# shellcheck shell=sh disable=SC2154
# A repository is its definition, its key and perhaps a list, at $FIELD_path. $lacking names those that are to go.

# Calls $1 with each field and its path.
each_file() {
  "$1" key "$key_path"
  "$1" definition "$definition_path"
  [ -z "${list_path-}" ] || "$1" list "$list_path"
}

# Files are only ever replaced by a rename, so a link saves one, and takes no space.
duplicate() { ln -P "$1" "$2" 2>/dev/null || cp -a "$1" "$2"; }

save_file() {
  if [ -e "$2" ] || [ -L "$2" ]; then duplicate "$2" "$ORDAIN_SAVED/$1"; fi
  folder=${2%/*}
  while [ ! -d "$folder" ]; do echo "$folder" && folder=${folder%/*}; done >>"$ORDAIN_SAVED/new-folders"
}

save_all() { each_file save_file; }

# apt and dnf pass over a name that ends in a tilde.
restore_file() {
  rm -f "$2.ordain~"
  if [ ! -e "$ORDAIN_SAVED/$1" ] && [ ! -L "$ORDAIN_SAVED/$1" ]; then
    rm -f "$2"
  elif [ "$(stat -c %d:%i "$ORDAIN_SAVED/$1")" != "$(stat -c %d:%i "$2" 2>/dev/null)" ]; then
    duplicate "$ORDAIN_SAVED/$1" "$2.ordain~"
    mv -f "$2.ordain~" "$2"
  fi
}

restore_all() {
  each_file restore_file
  while read -r folder; do rmdir "$folder" 2>/dev/null || true; done <"$ORDAIN_SAVED/new-folders"
  files_changed
}

# Puts the bytes of $1 at $2. A file keeps its owner and mode; one with a password is for root alone.
put_file() {
  mkdir -p "${2%/*}"
  if [ -f "$2" ]; then cp -L --preserve=all "$2" "$2.ordain~"; else : >"$2.ordain~"; fi
  if grep -qE '://[^/[:space:]]*:[^/[:space:]]*@|^(proxy_)?password *=' "$1"; then chmod go= "$2.ordain~"; fi
  cat "$1" >"$2.ordain~"
  sync "$2.ordain~"
  mv -f "$2.ordain~" "$2"
}

drop_if_lacking() { case " $lacking " in *" $1 "*) rm -f "$2" ;; esac; }

write_all() {
  [ -z "${key_file-}${fingerprint-}" ] || obtain_key "$ORDAIN_SAVED/new-key"
  [ ! -f "$ORDAIN_SAVED/new-key" ] || put_file "$ORDAIN_SAVED/new-key" "$key_path"
  [ -z "${definition_file-}" ] || put_file "$definition_file" "$definition_path"
  [ -z "${list_file-}" ] || put_file "$list_file" "$list_path"
  each_file drop_if_lacking
  files_changed
  [ "${verify-}" = false ] || prove
}

remove_all() {
  lacking='key definition list'
  each_file drop_if_lacking
  files_changed
}
