# shellcheck shell=sh disable=SC2154
export LC_ALL=C LANGUAGE=
# The keys in rpm's database that came with a repository of Ordain's.
IMPORTED=$ORDAIN_STATE/systems/repository/imported

accept_binary_key() { echo "rpm reads keys only in ASCII armor, which \`gpg --armor --export\` writes." && return 1; }

rpm_keys() { rpm -qa --qf '%{NAME}-%{VERSION}-%{RELEASE}\n' gpg-pubkey | sort; }

# rpm trusts a key for every package once it has it. So a key that Ordain brought leaves with its last repository.
files_changed() {
  mkdir -p "${IMPORTED%/*}"
  if [ -f "$key_path" ]; then
    rpm_keys >"$IMPORTED.before"
    rpm --import "$key_path"
  fi
  # This list outlives a crash, for the undo.
  if [ -f "$IMPORTED.before" ]; then rpm_keys | comm -13 "$IMPORTED.before" - >>"$IMPORTED" && rm "$IMPORTED.before"; fi
  in_use=$(for file in "${key_path%/*}"/ordain-*.asc; do [ ! -f "$file" ] || fingerprints_of "$file"; done)
  touch "$IMPORTED"
  sort -u "$IMPORTED" | while IFS=- read -r _ _ id release; do
    if echo "$in_use" | grep -qi "$id\\b"; then
      echo "gpg-pubkey-$id-$release"
    elif rpm -q --quiet "gpg-pubkey-$id-$release"; then
      rpm -e "gpg-pubkey-$id-$release" >&2
    fi
  done >"$IMPORTED.new"
  mv "$IMPORTED.new" "$IMPORTED"
  # dnf keeps a keyring of its own beside the index.
  find /var/cache/dnf -maxdepth 1 -type d -name "$name-????????????????" -exec rm -rf {} + 2>/dev/null || true
}

prove() {
  [ -f "$definition_path" ] || return 0
  # shellcheck disable=SC2013
  for id in $(sed -n 's/^\[\(.*\)\][[:space:]]*$/\1/p' "$definition_path"); do
    other=$(grep -lxF "[$id]" "${definition_path%/*}"/*.repo | grep -vxF "$definition_path") || continue
    echo "$other defines $id already." && return 1
  done
  await_lock 120
  mkdir "$ORDAIN_SAVED/alone"
  ln -s "$definition_path" "$ORDAIN_SAVED/alone/"
  said=$(dnf --assumeyes --refresh "--setopt=reposdir=$ORDAIN_SAVED/alone" '--setopt=*.skip_if_unavailable=0' makecache 2>&1) ||
    case $said in *'no enabled repositories'*) ;; *) printf '%s\n' "$said" && return 1 ;; esac
  # dnf only warns of a file that it cannot read.
  ! printf '%s\n' "$said" | grep -i 'failed loading'
}
