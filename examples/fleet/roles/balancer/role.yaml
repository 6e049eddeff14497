description: haproxy with an empty backend. Each web host adds its own line.
state:
  package:
    haproxy: present
    curl: present
  block:
    shop:
      path: /etc/haproxy/haproxy.cfg
      block: |
        listen shop
            bind :8000
            balance roundrobin
            option http-server-close
            timeout client 5m
            timeout server 5m
            # No request is tried twice, so none that fails is hidden.
            retries 0
  file:
    /usr/local/sbin/backend: {source: backend.sh, mode: "0755"}
  service:
    haproxy: {running: true, enabled: true, watch: ["file:/etc/haproxy/*"], on_change: reload}
checks:
  haproxy listens: {port: 8000, within: 60s}
