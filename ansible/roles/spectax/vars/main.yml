# Not to be set. spectax_started_in and spectax_folder are facts that the tasks set.
spectax_host_results: "{{ [spectax_started_in, spectax_results, inventory_hostname] | path_join }}"
spectax_note: "{{ spectax_host_results }}/ansible.failed"
spectax_program: "{{ spectax_folder }}/{{ spectax_binary | basename }}"
spectax_result: "{{ spectax_folder }}/result.jsonl"
spectax_copied: "{{ [spectax_experiment] | select | list + spectax_files }}"
spectax_operands: >-
  {{ (['./' ~ spectax_experiment | basename] if spectax_experiment else []) + spectax_args | map('string') | list }}
# Quoted for a shell, because Ansible's command module would expand $NAME and ~ in them.
spectax_words: "{{ (['--json', '-o', spectax_result] + spectax_operands) | map('quote') | join(' ') }}"
spectax_failed_hosts: >-
  {{ ansible_play_hosts_all | map('extract', hostvars) | selectattr('spectax_failure', 'defined')
     | selectattr('spectax_failure') | map(attribute='inventory_hostname') | list }}
# Why the spectax in spectax_step failed, in its own words where it left any.
spectax_complaint: >-
  {%- set printed = spectax_step.stdout | default('') | trim -%}
  {%- set document = printed | from_json if printed.startswith('{') and printed.endswith('}') else {} -%}
  {%- if 'error' in document -%}
  spectax exited with {{ spectax_step.rc }}: {{ [document.error.message, document.error.hint] | select | join('; ') }}
  {%- elif spectax_step.rc | default(1) != 0 -%}
  spectax failed: {{ spectax_step.stderr_lines | default([]) | last | default(spectax_step.msg | default('')) }}
  {%- else -%}
  the result could not be fetched: {{ spectax_fetched.msg | default('') }}
  {%- endif -%}
