# Writes spectax_text to spectax_save_as, on the controller.
- name: "Save {{ spectax_save_as | basename }}"
  ansible.builtin.shell:
    cmd: "mkdir -p {{ spectax_save_as | dirname | quote }} && cat >{{ spectax_save_as | quote }}"
    stdin: "{{ spectax_text | string }}"
  changed_when: true
  delegate_to: localhost
  vars:
    ansible_become: false
