# shellcheck shell=sh
# Has nginx read the site in $1 by itself. It reads the whole configuration when it starts or reloads.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$1" "$folder/site.conf"
echo "pid $folder/pid; error_log stderr; events {} http { access_log off; include site.conf; }" >"$folder/nginx.conf"
nginx -t -q -c "$folder/nginx.conf"
