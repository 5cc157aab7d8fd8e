# spectax reboots the host itself, and its unit carries on. Ansible starts it, and then only watches.

# The first reboot may cut this short, so only a refusal counts here, and the result decides.
- name: Start the campaign
  ansible.builtin.shell:
    cmd: "exec {{ spectax_program | quote }} run --reboot --yes {{ spectax_words }}"
    chdir: "{{ spectax_folder }}"
  changed_when: true
  failed_when: false
  timeout: "{{ spectax_campaign_seconds }}"
  register: spectax_step
  vars:
    ansible_ssh_retries: 0

- name: Fail if spectax refused
  ansible.builtin.fail:
    msg: "{{ spectax_complaint }}"
  when: spectax_step.rc | default(0) in [1, 2, 3] and '"error"' in spectax_step.stdout | default('')

# `raw` starts no Python beside the samples. `until` gives up on a host that is down, so ssh's own
# retries bridge each reboot; after the first five, they are 30 s apart.
- name: Wait until the campaign has ended
  ansible.builtin.raw: "{{ spectax_program | quote }} campaign --json"
  changed_when: false
  failed_when: false
  # Running out of retries fails a task whatever failed_when says.
  ignore_errors: true
  register: spectax_step
  until: spectax_step.stdout | default('') is search('"under_way":\s*false')
  delay: "{{ spectax_poll_seconds }}"
  retries: "{{ spectax_campaign_seconds | int // spectax_poll_seconds | int + 1 }}"
  vars:
    ansible_become: false
    ansible_ssh_retries: "{{ (5 + spectax_boot_seconds | int // 30) if spectax_boot_seconds | int > 0 else 0 }}"
- ansible.builtin.import_tasks: reached.yml

- ansible.builtin.import_tasks: fetch.yml

- name: Fail unless the host is back in its usual boot
  ansible.builtin.fail:
    msg: >-
      the campaign has not ended in the usual boot, and the host may be exposed:
      run 'sudo {{ spectax_program }} restore --reboot' there
  when: >-
    spectax_step.stdout | default('') is not search('"under_way":\s*false')
    or spectax_step.stdout is not search('"trial_boot":\s*false')

- name: Read the result
  ansible.builtin.command:
    argv: ["{{ spectax_program }}", report, --json, "{{ spectax_result }}"]
  changed_when: false
  register: spectax_step
- ansible.builtin.import_tasks: reached.yml

- name: Fail unless it is complete
  ansible.builtin.fail:
    msg: >-
      {{ 'the campaign is unfinished: ' ~ (spectax_report.failure or 'it was aborted')
         if not spectax_report.complete else spectax_complaint }}
  when: not spectax_report.complete or spectax_fetched.dest is not defined
  vars:
    spectax_report: "{{ spectax_step.stdout | from_json }}"

# spectax carries on past such a boot, but the next host might not come back from it.
- name: Fail if a trial boot did
  ansible.builtin.fail:
    msg: a trial boot failed; the result's warnings tell which
  when: lookup('ansible.builtin.file', spectax_fetched.dest) is search('"record":\s*"failed_boot"')

- name: Fail if the host came back in another boot
  ansible.builtin.fail:
    msg: the campaign ended in the default boot, whose kernel or line is not the one that it began in
  when: lookup('ansible.builtin.file', spectax_fetched.dest) is search('the campaign ended in the default boot')
