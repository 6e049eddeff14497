# shellcheck shell=sh disable=SC2154
# $questions has "OWNER QUESTION TYPE" for each, and $commands what to tell debconf. They are files, as answers may be secret.

# The questions that debconf does not have.
unknown_questions() {
  cat /var/cache/debconf/config.dat /var/cache/debconf/passwords.dat 2>/dev/null |
    awk 'FILENAME == "-" { if (/^Name: /) known[$2]; next } !($2 in known)' - "$questions"
}

# Of the questions "$@", those that no package has defined.
placeholders() {
  QUESTIONS=" $* " awk '/^Name: / { name = $2 }
    $0 == "Description: Dummy template" && index(ENVIRON["QUESTIONS"], " " name " ") { print name }' /var/cache/debconf/templates.dat
}

# tell OWNER: sends the commands on its input.
tell() {
  replies=$({ echo 'CAPB escape' && cat; } | DEBIAN_FRONTEND=noninteractive debconf-communicate "$1") || true
  [ -n "$replies" ] && ! echo "$replies" | grep -v '^[01]\b'
}

# "$@" are the questions that are to have no answer.
set_answers() {
  await_lock "$lock_timeout"
  # For a question that it has, this program would overwrite the type.
  unknown_questions | debconf-set-selections
  tell ordain <"$commands"
  for question in $(placeholders "$@"); do
    echo "UNREGISTER $question" | tell "$(awk -v name="$question" '$2 == name { print $1 }' "$questions")"
  done
}
