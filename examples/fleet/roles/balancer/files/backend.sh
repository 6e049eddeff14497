#!/bin/sh
# backend drain|drained|resume SERVER: takes a server of haproxy's "shop" out of service, and brings it back.
# A server that haproxy does not know gets no requests, so there is nothing to tell haproxy then.
set -eu
server=$2
before=/run/haproxy/drained.$server

ask() {
  perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new("/run/haproxy-master.sock") or exit 1;
    print $s "$ARGV[0]\n"; shutdown $s, 1; print <$s>' "$1"
}

# Sets status, sessions and address. haproxy does not answer while it reloads.
look() {
  until table=$(ask '@1 show stat') && [ "${table#'# pxname'}" != "$table" ]; do sleep 0.2; done
  row=$(echo "$table" | awk -F, -v name="$server" '$1 == "shop" && $2 == name { print $5, $74, $18 }')
  read -r sessions address status <<END
${row:-0 - unknown}
END
}

# After a reload, the old worker has sessions of its own until it ends.
has_one_worker() { [ "$(ask 'show proc' | awk '$2 == "worker"' | wc -l)" = 1 ]; }

is_out() { [ "$status" = MAINT ] || [ "$status" = unknown ]; }

case $1 in
  drained)
    [ -e "$before" ] && look && is_out
    ;;
  drain)
    look
    echo "$status" >"$before"
    until has_one_worker && look && is_out && [ "$sessions" = 0 ]; do
      ask "@1 set server shop/$server state maint" >/dev/null || true
      sleep 0.2
    done
    ;;
  resume)
    look
    # One that an operator had taken out stays out. Any other returns once it answers from here.
    if [ "$status" = MAINT ] && ! grep -qsx MAINT "$before"; then
      until curl -fsS -m 10 -o /dev/null "http://$address/"; do sleep 0.5; done
      ask "@1 set server shop/$server state ready" >/dev/null
    fi
    rm -f "$before"
    ;;
esac
