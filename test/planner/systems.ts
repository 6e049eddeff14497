// Small systems in the form that users write.

export const APP = `
system: app
state:
  properties:
    version: {type: string}
    port: {type: integer}
    user: {type: string}
    running: {type: boolean, x-restore: true}
actions:
  stop:
    params: {name: {type: string}}
    pre: {app: {$name: {running: true}}}
    post: {app: {$name: {running: false}}}
  start:
    params: {name: {type: string}}
    pre: {app: {$name: {running: false}}}
    post: {app: {$name: {running: true}}}
  upgrade:
    params: {name: {type: string}, version: {type: string}}
    pre: {app: {$name: {running: false}}}
    post: {app: {$name: {version: $version}}}
  move:
    params: {name: {type: string}, port: {type: integer, x-spare: [9000]}}
    pre: {app: {$name: {exists: true}}}
    guard: all(.app[]; .port != $port)
    post: {app: {$name: {port: $port}}}
`;

export const ACCOUNT = `
system: account
state:
  properties:
    uid: {type: integer}
    shell: {type: string}
    groups: {type: array, x-set: true}
actions:
  create:
    params: {name: {type: string}, uid: {type: integer, x-optional: true}}
    pre: {account: {$name: {exists: false}}}
    post: {account: {$name: {exists: true, uid: $uid}}}
    declared_only: true
  remove:
    params: {name: {type: string}}
    pre: {account: {$name: {exists: true}}}
    post: {account: {$name: {exists: false}}}
    declared_only: true
  set_uid:
    params: {name: {type: string}, uid: {type: integer}}
    pre: {account: {$name: {exists: true}}}
    guard: all(.app[]; (.running and .user == $name) | not) and all(.account[]; .uid != $uid)
    post: {account: {$name: {uid: $uid}}}
  join:
    params: {name: {type: string}, groups: {type: array}}
    pre: {account: {$name: {exists: true}}}
    post: {account: {$name: {groups: {$with: $groups}}}}
  leave:
    params: {name: {type: string}, group: {type: string}}
    pre: {account: {$name: {exists: true}}}
    post: {account: {$name: {groups: {$without: [$group]}}}}
`;

export const DOC = `
system: doc
enumerable: false
state:
  properties:
    type: {enum: [file, directory]}
    text: {type: string}
    mode: {type: string}
    owner: {type: string}
actions:
  chmod:
    params: {path: {type: string}, mode: {type: string}}
    pre: {doc: {$path: {exists: true}}}
    post: {doc: {$path: {mode: $mode}}}
  write:
    params:
      path: {type: string}
      text: {type: string}
      mode: {type: string, x-optional: true}
      owner: {type: string, x-optional: true}
    let: {parent: '$path | split("/") | .[:-1] | join("/") | if . == "" then null else . end'}
    pre: {doc: {$parent: {type: directory}}, account: {$owner: {exists: true}}}
    post: {doc: {$path: {type: file, text: $text, mode: $mode, owner: $owner}}}
    declared_only: true
    undo: 'true'
  mkdir:
    params: {path: {type: string}}
    let: {parent: '$path | split("/") | .[:-1] | join("/") | if . == "" then null else . end'}
    pre: {doc: {$path: {exists: false}, $parent: {type: directory}}}
    post: {doc: {$path: {type: directory}}}
    undo: 'true'
`;

export const BUNDLE = `
system: bundle
state: {properties: {}}
actions:
  install:
    params: {name: {type: string}}
    pre: {bundle: {$name: {exists: false}}}
    post: {bundle: {$name: {exists: true}}}
    declared_only: true
    batch: true
    disturbs: [doc, account, app]
    undo: 'true'
`;

export const JOB = `
system: job
state: {properties: {done: {type: boolean}}}
actions:
  run:
    params: {name: {type: string}}
    pre: {job: {$name: {done: false}}}
    post: {job: {$name: {done: true}}}
`;
