# A rescue catches only failures, so a host that was lost in the last step is made one.
- name: Give up on a host that is out of reach
  ansible.builtin.fail:
    msg: "unreachable: {{ spectax_step.msg | default('') | trim }}"
  when: spectax_step is unreachable
