# shellcheck shell=sh disable=SC2154

show_source() {
  if is_crontab "$1"; then
    read_table "$1"
    [ -z "$has_table" ] || record bytes "$1" "$table"
  else
    show_file "$1"
  fi
}
