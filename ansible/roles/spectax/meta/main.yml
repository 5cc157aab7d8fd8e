galaxy_info:
  role_name: spectax
  author: The spectax maintainers
  description: Measure what speculative-execution mitigations cost on many hosts
  license: GPL-3.0-or-later
  min_ansible_version: "2.14"
allow_duplicates: true
