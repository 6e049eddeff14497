/** A vitest reporter that lists the tests that did not run. With ORDAIN_NO_SKIPS set, any of them fails the run. */
export default class SkippedReporter {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => {
      const tests = [...module.children.allTests('skipped')];
      const groups = new Set(tests.map((test) => (test.parent.type === 'suite' ? test.parent.fullName : test.name)));
      return tests.length > 0 ? [`  ${module.relativeModuleId} (${tests.length}): ${[...groups].join('; ')}`] : [];
    });
    if (skipped.length === 0) return;
    console.log(['Skipped:', ...skipped].join('\n'));
    if (!process.env.ORDAIN_NO_SKIPS) return;
    console.error('Every test must run here, and these did not.');
    process.exitCode = 1;
  }
}
