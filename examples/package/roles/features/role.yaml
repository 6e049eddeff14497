name: features
description: Rolls each feature out to a share of the users.
params:
  folder: {type: string, default: /etc/features}
  shares: {type: object, additionalProperties: {type: integer}, description: The percent of each feature.}
state:
  feature:
    "{{ folder }}/{{ item.key }}": {for_each: shares | dict2items, percent: "{{ item.value }}"}
