# shellcheck shell=sh disable=SC2154
# Each argument is "VARIABLE:PATH": a path, perhaps after the value of a variable. Prints the files at or below those
# that were written since the mark was made.
for place do
  variable=${place%%:*} path=${place#*:}
  [ -z "$variable" ] || path=$(printenv "$variable")$path || continue
  case $path in
    /proc | /proc/* | /sys | /sys/* | /dev | /dev/*) continue ;;
    /*/*) depth=3 ;;
    /?*) depth=1 ;;
    *) continue ;;
  esac
  find "$path" -xdev -maxdepth "$depth" \( -path "$ordain_scratch" -o -path "$ordain_state" \) -prune \
    -o ! -type d -newer "$ordain_scratch/mark" -print 2>/dev/null || true
done
