# Runs spectax on many hosts and fetches what they found. docs/fleet.md has the variables.
- name: Run spectax
  hosts: "{{ spectax_hosts | default('all') }}"
  serial: "{{ 1 if spectax_job | default('') == 'reboot' else spectax_serial | default(5) }}"
  gather_facts: false
  roles:
    - spectax

# The role only notes a failure, since Ansible drops all later batches when one fails as a whole.
- name: Count the failures
  hosts: "{{ spectax_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Fail each host that gave no result
      ansible.builtin.fail:
        msg: "{{ spectax_failure }}"
      when: spectax_failure | default('') | length > 0
