# shellcheck shell=sh disable=SC2154
locate "$1" follow && [ -f "./$name" ] || exit 1
inspect "./$name"
mind_hard_links
exec cat "./$name"
