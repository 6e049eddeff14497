name: base
state:
  package:
    curl: present
