# Leaves the reason in spectax_failure, and in a note for `spectax report`, where a host fails.
- name: Start afresh
  ansible.builtin.set_fact:
    spectax_started_in: "{{ '.' | realpath }}"
    spectax_folder: ""
    spectax_failure: ""

- name: Check the request
  ansible.builtin.fail:
    msg: "{{ spectax_objection }}"
  when: spectax_objection | default('', true) | length > 0
  vars:
    spectax_objection: >-
      {%- if spectax_job not in ['status', 'assess', 'estimate', 'experiment', 'reboot'] -%}
      spectax_job must be status, assess, estimate, experiment or reboot
      {%- elif spectax_job == 'assess' and spectax_experiment -%}
      assess watches the whole machine, and takes no spectax_experiment
      {%- elif spectax_args is string or spectax_files is string -%}
      spectax_args and spectax_files must be lists; give them as JSON, or in a file with -e @FILE
      {%- elif [spectax_started_in, spectax_binary] | path_join is not file -%}
      there is no {{ spectax_binary }}; run 'make static', or set spectax_binary
      {%- elif spectax_job in ['experiment', 'reboot'] and not spectax_operands -%}
      this job needs spectax_experiment or spectax_args
      {%- elif spectax_job == 'status' and spectax_operands -%}
      spectax_experiment and spectax_args need a spectax_job other than status
      {%- elif '--reboot' in spectax_args or '--yes' in spectax_args -%}
      leave out --reboot and --yes, and set spectax_job=reboot, which takes one host at a time
      {%- elif spectax_job == 'reboot' and ansible_play_batch | length > 1 -%}
      a reboot campaign needs a play with 'serial: 1'; give spectax_job with -e
      {%- elif spectax_job == 'reboot' and ansible_connection not in ['ssh', 'smart', 'ansible.builtin.ssh'] -%}
      a reboot campaign needs the ssh connection
      {%- elif '/' in inventory_hostname or inventory_hostname.startswith('.') -%}
      this host's name cannot be a folder's
      {%- endif -%}

- name: Work on the host
  when: not ansible_check_mode
  block:
    # Written first, so that it also stands when the playbook is interrupted.
    - name: Note that the host has no result yet
      ansible.builtin.import_tasks: save.yml
      vars:
        spectax_save_as: "{{ spectax_note }}"
        spectax_text: the playbook did not finish

    - name: Stop at the first failure of a campaign
      ansible.builtin.fail:
        msg: "not started, because the campaign failed on {{ spectax_failed_hosts | first }}"
      when: spectax_job == 'reboot' and spectax_failed_hosts | length > 0

    - name: Do the job
      ansible.builtin.import_tasks: job.yml
      ignore_unreachable: true

    - name: Remove the note
      ansible.builtin.file:
        path: "{{ spectax_note }}"
        state: absent
      delegate_to: localhost
      vars:
        ansible_become: false

  rescue:
    - name: Keep the reason
      ansible.builtin.set_fact:
        spectax_failure: >-
          {{ ansible_failed_result.results | default([]) | select('failed') | map(attribute='msg') | first
             | default(ansible_failed_result.stderr | default('')) or ansible_failed_result.msg | default('it failed') }}

    - name: Note the reason
      ansible.builtin.import_tasks: save.yml
      vars:
        spectax_save_as: "{{ spectax_note }}"
        spectax_text: "{{ spectax_failure }}"

  always:
    # A campaign that failed may still be under way, and `spectax resume` needs its files.
    - name: Remove the folder from the host
      ansible.builtin.file:
        path: "{{ spectax_folder }}"
        state: absent
      ignore_unreachable: true
      when: spectax_folder | length > 0 and not (spectax_job == 'reboot' and spectax_failure)
