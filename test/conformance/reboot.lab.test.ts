import { Site } from '../hosts/site.ts';
import { bootAfterReboots } from '../support/firmware.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

describeLab('reboot', {}, (lab) => {
  conforms(new Site(lab), {
    system: 'reboot',
    title: 'for a file that is read only at boot',
    prepare: () => bootAfterReboots(lab, 'h1'),
    state: {
      file: { '/etc/tmpfiles.d/trial.conf': { content: 'f /run/trial\n' } },
      reboot: { 'boot files': { watch: ['file:/etc/tmpfiles.d/*'] } },
    },
    holds: 'test -e /run/trial',
    drift: 'rm /etc/tmpfiles.d/trial.conf /run/trial',
  });
});
