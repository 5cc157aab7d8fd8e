# The folder is the login user's, since under sudo spectax hands the work back to that user.
- name: Make a folder on the host
  ansible.builtin.tempfile:
    state: directory
    path: "{{ spectax_remote_tmp }}"
    prefix: spectax.
  register: spectax_step
  vars:
    ansible_become: false
- ansible.builtin.import_tasks: reached.yml

- name: Keep its name
  ansible.builtin.set_fact:
    spectax_folder: "{{ spectax_step.path }}"

- name: Copy spectax and the experiment
  ansible.builtin.copy:
    src: "{{ [spectax_started_in, item] | path_join }}"
    dest: "{{ spectax_folder }}/"
    mode: "{{ '0755' if item == spectax_binary else 'preserve' }}"
  loop: "{{ [spectax_binary] + spectax_copied }}"
  vars:
    ansible_become: false

# An experiment's `user` must reach them too. Their own modes still hold.
- name: Open the way to the files
  ansible.builtin.file:
    path: "{{ spectax_folder }}"
    mode: "0711"
  when: spectax_files | length > 0
  vars:
    ansible_become: false

- name: Read the mitigation state
  ansible.builtin.command:
    argv: ["{{ spectax_program }}", status, --json]
  changed_when: false
  register: spectax_step
- ansible.builtin.import_tasks: reached.yml

- ansible.builtin.import_tasks: save.yml
  vars:
    spectax_save_as: "{{ spectax_host_results }}/status.json"
    spectax_text: "{{ spectax_step.stdout | string }}"

- name: Measure
  ansible.builtin.include_tasks:
    file: "{{ 'campaign' if spectax_job == 'reboot' else 'measure' }}.yml"
  when: spectax_job != 'status'
