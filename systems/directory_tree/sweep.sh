# shellcheck shell=sh disable=SC2154,SC2016
unset owner group
settle_on "$@"
begin_step
strays >"$saved/work/strays"
# Undo gives a setuid bit back only to the very bytes that had it.
{
  survey <"$saved/work/strays" | tag N
  tag_file W "$saved/work/strays"
} | listings '$1 == "N" && $2 == "f" && $3 !~ /^[01]/ { special[$6] } $1 == "W" && $5 == "?" && ($6 in special) { $5 = "-"; print line() }' |
  survey >"$saved/work/special"
{ tag_file S "$saved/work/special" && tag_file W "$saved/work/strays"; } |
  listings '$1 == "S" { digest[$6] = $5 } $1 == "W" { if ($6 in digest) $5 = digest[$6]; print line() }' >"$saved/want"
change_tree
{ tag_file M "$record/manifest" && tag_file W "$saved/want"; } |
  listings '{ left[$6] = line() } END { for (p in left) print left[p] }' >"$saved/work/left"
write_record "$saved/work/left" "$swept"
