# shellcheck shell=sh disable=SC2154

# What `systemctl show` would say, from the files alone: where systemd does not run, it says nothing.
show_offline() {
  for unit in "$@"; do
    word=$(systemctl is-enabled -- "$unit" 2>/dev/null) || true
    id=$unit load=not-found script=
    for folder in $folders; do
      for file in "$folder/$unit" "$folder/${unit%%@*}@.${unit##*.}"; do
        if [ "$load" = not-found ] && [ -f "$file" ]; then
          load=loaded
          [ "$word" != alias ] || id=$(basename "$(readlink -f "$file")")
        fi
        case $unit in *@*) ;; *) break ;; esac
      done
    done
    case $word in masked*) load=masked ;; esac
    if [ "$load" = not-found ] && [ -x "/etc/init.d/${unit%.service}" ]; then
      load=loaded script=/etc/init.d/${unit%.service}
    fi
    printf '%s\n' "Id=$id" "LoadState=$load" "UnitFileState=$word" "SourcePath=$script" Offline=yes ''
  done
}
