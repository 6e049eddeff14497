import type { Fields } from '../../core/state.ts';
import type { Section } from './section.ts';

type Sign = readonly [seen: boolean, type: string, role?: 'host'];

/** The signs are in Ansible's order, and the first that is seen decides. */
export function virtualizationFacts(section: Section): Fields {
  const says = (name: string, pattern: RegExp): boolean => section(name).some((line) => pattern.test(line));
  const dmi = (name: string, pattern: RegExp): boolean => says(`/sys/devices/virtual/dmi/id/${name}`, pattern);
  const has = (path: string): boolean => section('present').includes(path);
  const [container = ''] = section('/run/systemd/container');
  const openvz = has('/proc/vz') && !has('/proc/lve');
  const signs: readonly Sign[] = [
    [says('/proc/1/cgroup', /\/docker(\/|-[0-9a-f]+\.scope)/), 'docker'],
    [says('/proc/1/cgroup', /\/lxc\/|\/machine\.slice\/machine-lxc/), 'lxc'],
    [says('/proc/1/cgroup', /\/system\.slice\/containerd\.service/), 'containerd'],
    [has('/run/.containerenv'), 'podman'],
    [openvz && has('/proc/bc'), 'openvz', 'host'],
    [openvz, 'openvz'],
    [container !== '', container],
    [has('/.dockerenv'), 'docker'],
    [says('/proc/xen/capabilities', /control_d/), 'xen', 'host'],
    [has('/proc/xen'), 'xen'],
    [dmi('product_name', /^(KVM|KVM Server|Bochs|AHV|CloudStack KVM Hypervisor)$/), 'kvm'],
    [dmi('sys_vendor', /^oVirt$/), 'oVirt'],
    [dmi('sys_vendor', /^Red Hat$/) && dmi('product_family', /^RHV$/), 'RHV'],
    [dmi('sys_vendor', /^Red Hat$/) && dmi('product_name', /^RHEV Hypervisor$/), 'RHEV'],
    [dmi('product_name', /^VMware/), 'VMware'],
    [dmi('product_name', /^OpenStack (Compute|Nova)$/), 'openstack'],
    [dmi('bios_vendor', /^Xen$/), 'xen'],
    [dmi('bios_vendor', /^innotek GmbH$/), 'virtualbox'],
    [dmi('bios_vendor', /^(Amazon EC2|DigitalOcean|Hetzner|Linode)$/), 'kvm'],
    [dmi('sys_vendor', /^(QEMU|Amazon EC2|DigitalOcean|Google|Scaleway|Nutanix)$/), 'kvm'],
    [dmi('sys_vendor', /^KubeVirt$/), 'KubeVirt'],
    [dmi('sys_vendor', /^Microsoft Corporation$/), 'VirtualPC'],
    [dmi('sys_vendor', /^Parallels Software International Inc\.$/), 'parallels'],
    [dmi('sys_vendor', /^OpenStack Foundation$/), 'openstack'],
    [says('/proc/cpuinfo', /QEMU Virtual CPU/), 'kvm'],
    [says('/proc/modules', /^kvm /), 'kvm', 'host'],
    [says('/proc/modules', /^vboxdrv /), 'virtualbox', 'host'],
    [says('/proc/modules', /^virtio /), 'kvm'],
    [dmi('product_name', /BHYVE/), 'bhyve'],
    [has('/dev/kvm'), 'kvm', 'host'],
  ];
  const [, type, role = 'guest'] = signs.find(([seen]) => seen) ?? [true, 'NA', 'NA'];
  return { virtualization_type: type, virtualization_role: role };
}
