# shellcheck shell=sh disable=SC2154
export LC_ALL=C LANGUAGE=
LISTS=/var/lib/apt/lists

accept_binary_key() { :; }
files_changed() { :; }

# Only this repository's index is fetched, so that another's fault is not taken for its own.
prove() {
  # This reads every source, and fails where two give the same one different keys.
  apt-get update --print-uris >/dev/null
  [ -f "$definition_path" ] || return 0
  await_lock 120
  touch -r "$LISTS" "$ORDAIN_SAVED/refreshed"
  status=0
  said=$(apt-get update --quiet -o APT::Update::Error-Mode=any -o APT::Get::List-Cleanup=false \
    -o "Dir::Etc::SourceList=$definition_path" -o Dir::Etc::SourceParts=- 2>&1) || status=$?
  # The other indexes are no fresher for this, and the next install must know.
  touch -r "$ORDAIN_SAVED/refreshed" "$LISTS"
  printf '%s\n' "$said"
  [ "$status" = 0 ] || return "$status"
  # apt only warns of a suite or component that the repository does not have.
  ! printf '%s\n' "$said" | grep -qE '^W: (Skipping acquire|.*(GPG error|signature))'
}
