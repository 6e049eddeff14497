# shellcheck shell=sh disable=SC2154
# The caller defines write_module, which prints the module, and sets module_interpreter.

# Not under /tmp, which may forbid running programs. The folder goes when the script ends.
unpack_module() {
  module_home=$ORDAIN_STATE
  [ -d "$module_home" ] || module_home=${HOME:-/var/tmp}
  module_folder=$(mktemp -d "$module_home/.ordain-module.XXXXXX")
  trap 'rm -rf "$module_folder"' EXIT
  trap 'exit 1' HUP TERM PIPE
  write_module >"$module_folder/module"
  chmod 700 "$module_folder/module"
}

# Prints what the module answers to the arguments $1, which it gets in a file. Its status says nothing.
ask_module() {
  printf %s "$1" >"$module_folder/args"
  # shellcheck disable=SC2086
  $module_interpreter "$module_folder/module" "$module_folder/args" 2>"$module_folder/errors" || true
}

# Succeeds if the input holds a JSON object that Ansible takes for success. Only its top level counts.
is_success() {
  awk '!begun && !/^[ \t]*\{/ { next }
    {
      begun = 1
      for (at = 1; at <= length($0) && !ended; at++) {
        mark = substr($0, at, 1)
        if (depth == 1 && !(quoted && mark ~ /[:,]/)) top = top mark
        if (quoted) { if (mark == "\\") at++; else if (mark == "\"") quoted = 0 }
        else if (mark == "\"") quoted = 1
        else if (mark == "{" || mark == "[") depth++
        else if (mark == "}" || mark == "]") ended = --depth == 0
      }
    }
    END {
      gsub(/[ \t\r]/, "", top)
      exit !ended || top ~ /(^|,)"failed":(true|[1-9])/ || (top !~ /(^|,)"failed":/ && top ~ /(^|,)"rc":-?[1-9]/)
    }'
}

run_module() {
  module_answer=$(ask_module "$1")
  printf '%s\n' "$module_answer" | is_success && return
  cat "$module_folder/errors"
  printf '%s\n' "${module_answer:-The module printed nothing.}"
  return 1
}

# Sets module_record to the file that holds the arguments with which the goal with the digest $1 last ran. Where a
# transaction is being undone, $2 is what its step saved, and module_earlier the arguments that ran before it, if any.
find_record() {
  module_record=$ORDAIN_STATE/systems/$module_system/$1
  module_earlier=''
  [ -z "$2" ] || [ ! -f "$ORDAIN_STATE/$2/record" ] || IFS= read -r module_earlier <"$ORDAIN_STATE/$2/record"
}

save_record() { [ ! -f "$module_record" ] || cp "$module_record" "$ORDAIN_SAVED/record"; }

write_record() {
  (umask 077 && mkdir -p "${module_record%/*}" && printf '%s\n' "$1" >"$module_record.new")
  mv "$module_record.new" "$module_record"
}

apply_module() {
  [ ! -d "$ORDAIN_SAVED" ] || : >"$ORDAIN_SAVED/begun"
  unpack_module
  run_module "${module_earlier:-$1}"
  write_record "${module_earlier:-$1}"
}

revert_module() {
  if [ -n "$module_earlier" ]; then
    apply_module "$module_earlier"
    return
  fi
  : >"$ORDAIN_SAVED/begun"
  unpack_module
  run_module "$1"
  rm -f "$module_record"
}

# Runs it as it last ran; if it never did, with the arguments $1.
undo_module() {
  [ -e "$ORDAIN_SAVED/begun" ] || return 0
  unpack_module
  if [ -f "$ORDAIN_SAVED/record" ]; then
    run_module "$(cat "$ORDAIN_SAVED/record")"
    write_record "$(cat "$ORDAIN_SAVED/record")"
  else
    run_module "$1"
    rm -f "$module_record"
  fi
}

# Prints the earlier arguments and the record, each ended by NUL.
show_record() {
  module_last=''
  [ ! -f "$module_record" ] || IFS= read -r module_last <"$module_record"
  printf '%s\0%s\0' "$module_earlier" "$module_last"
}

# Asks about the earlier arguments, or else about $1. Prints the answer and the end of what it said on stderr,
# each ended by NUL.
show_answer() {
  [ -z "$module_earlier" ] ||
    set -- "$(printf '%s\n' "$module_earlier" | sed 's/\([{,]"_ansible_check_mode":\)false/\1true/')"
  ask_module "$1"
  printf '\0%s\0' "$(tail -n 3 "$module_folder/errors")"
}
