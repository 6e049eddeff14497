system: feature
description: A feature flag, by the path of the file that holds the share of users who get it.
state:
  properties:
    percent: {type: integer, minimum: 0, maximum: 100, x-aliases: [rollout], x-synonyms: {half: 50}}
shorthands:
  enabled: {percent: 100}
  disabled: {percent: 0}
normalize: |
  if .key | test("^/[A-Za-z0-9_./-]+$") then . else {refusal: "A feature is named by the absolute path of its file."} end
enumerable: false
observe: |
  comma=; printf '{'
  for path do
    [ -f "$path" ] || continue
    read -r percent <"$path"
    printf '%s"%s": {"percent": %s}' "$comma" "$path" "$percent"; comma=,
  done; printf '}'
actions:
  set:
    params: {path: {type: string}, percent: {type: integer}}
    let: {folder: '"/" + ($path | split("/")[1:-1] | join("/"))'}
    pre: {file: {$folder: {type: directory}}}
    post: {feature: {$path: {percent: $percent}}}
    run: echo "$percent" >"$path"
  remove:
    params: {path: {type: string}}
    let: {folder: '"/" + ($path | split("/")[1:-1] | join("/"))'}
    pre: {feature: {$path: {exists: true}}, file: {$folder: {type: directory}}}
    post: {feature: {$path: {exists: false}}}
    run: rm -f "$path"
examples:
  - key: /tmp/ordain-example-feature
    states: [{percent: 10}, {percent: 100}, absent]
