# shellcheck shell=sh disable=SC2034
LOCK="dpkg's lock"

lock_holder() {
  lslocks --raw --noheadings --output PID,COMMAND,PATH 2>/dev/null |
    awk '$3 ~ /^\/var\/(lib\/dpkg|lib\/apt\/lists|cache\/apt\/archives)\/lock/ { print $2 " (pid " $1 ")"; exit }'
}
