# shellcheck shell=sh
# Runs a resource's program as DSC does: in the resource's folder, found on the PATH or else there.
invoke() {
  dsc_program=$1
  shift
  case $dsc_program in */*) ;; *) command -v -- "$dsc_program" >/dev/null || dsc_program=./$dsc_program ;; esac
  "$dsc_program" "$@"
}

# Prints what the function $1 prints, what it says on stderr, and its status, each ended by NUL.
framed() {
  dsc_status=0
  { dsc_said=$("$1" 2>&1 >&3 3>&-) || dsc_status=$?; } 3>&1
  printf '\0%s\0%s\0' "$dsc_said" "$dsc_status"
}
