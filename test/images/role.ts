/** A role as one writes it for a running host. */
export const WEB_ROLE = {
  name: 'web',
  state: {
    package: { 'lab-daemon': 'present' },
    file: {
      '/etc/shop.conf': { content: 'port 80\n' },
      '/etc/systemd/system/shop.service': {
        content: '[Service]\nExecStart=/bin/sleep 1000\n[Install]\nWantedBy=multi-user.target\n',
      },
    },
    service: {
      shop: { running: true, enabled: true, watch: ['file:/etc/shop.conf'] },
      'lab-daemon': { running: true, enabled: true },
    },
    sysctl: { 'net.ipv4.tcp_keepalive_probes': { value: 3 }, 'net.not_loaded.yet': { value: 1 } },
    mount: { '/srv/cache': { source: 'tmpfs', type: 'tmpfs', options: 'size=1m' } },
    reboot: { configured: { watch: ['file:/etc/shop.conf'] } },
  },
  checks: { 'shop answers': { port: 80 } },
};

export const SHOP_IS_ENABLED = 'etc/systemd/system/multi-user.target.wants/shop.service';
