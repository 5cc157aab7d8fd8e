- name: "Run the {{ spectax_job }}"
  ansible.builtin.shell:
    cmd: "exec {{ spectax_program | quote }} {{ 'run' if spectax_job == 'experiment' else spectax_job }} {{ spectax_words }}"
    chdir: "{{ spectax_folder }}"
  changed_when: true
  failed_when: false
  register: spectax_step
- ansible.builtin.import_tasks: reached.yml

# Also after a failure, for the blocks that were complete.
- ansible.builtin.import_tasks: fetch.yml

- name: Fail as spectax did
  ansible.builtin.fail:
    msg: "{{ spectax_complaint }}"
  when: spectax_step.rc | default(1) != 0 or spectax_fetched.dest is not defined
