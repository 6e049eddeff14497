state:
  flag:
    checkout: {api: "{{ flags_api }}", percent: 25}
    search: {api: "{{ flags_api }}", percent: 100, requires: ["flag:checkout"]}
