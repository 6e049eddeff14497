# shellcheck shell=sh disable=SC2154

save_source() { if is_crontab "$path"; then save_table; else save_text; fi; }
edit_source() { if is_crontab "$path"; then edit_table; else edit_text; fi; }
undo_source() { if is_crontab "$path"; then undo_table; else undo_text; fi; }

save_table() {
  mkdir "$saved"
  read_table "$path"
  [ -z "$has_table" ] || printf %s "$table" >"$saved/table" || cannot_save
}

edit_table() {
  read_table "$path"
  digest=''
  [ -z "$has_table" ] || digest=$(printf %s "$table" | sha256_of)
  if [ "${digest%% *}" != "$old_digest" ]; then
    true >"$saved/untouched"
    fail "Something else changed $path since it was observed. Run again."
  fi
  if [ "$change" = remove ]; then crontab_of "$path" -r; else crontab_of "$path" - <"$edited"; fi
}

undo_table() {
  [ ! -e "$saved/untouched" ] || return 0
  read_table "$path"
  if [ "$was" = absent ]; then
    [ -z "$has_table" ] || crontab_of "$path" -r
  elif [ -z "$has_table" ] || ! printf %s "$table" | cmp -s - "$saved/table"; then
    crontab_of "$path" - <"$saved/table"
  fi
}
