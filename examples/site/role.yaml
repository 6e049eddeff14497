# A small web site in one folder. It needs no root:
#   ordain apply examples/site/role.yaml -e root=/tmp/site
name: site
defaults:
  title: Tea shop
  port: 8080
state:
  file:
    "{{ root }}/public/index.html":
      template: index.html.j2
      mode: "0644"
      owner: "{{ owner | default(omit) }}"
    "{{ root }}/server.conf": {content: "listen {{ port }}\n", mode: "0600"}
  line:
    closed on Sundays: {path: "{{ root }}/hours.txt", line: "Sunday: closed", match: "^Sunday:", create: true}
checks:
  the port needs no root:
    env: {conf: "{{ root }}/server.conf"}
    run: |
      read -r _ port < "$conf"
      [ "$port" -ge 1024 ] || { echo "cannot listen on port $port: permission denied" >&2; exit 1; }
