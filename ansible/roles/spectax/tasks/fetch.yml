# The folder's random ending keeps a result from ever replacing another.
- name: Fetch the result
  ansible.builtin.fetch:
    src: "{{ spectax_result }}"
    dest: >-
      {{ spectax_host_results }}/{{ spectax_job }}-{{ now(utc=true, fmt='%Y%m%dT%H%M%SZ') }}-{{
         spectax_folder.split('.') | last }}.jsonl
    flat: true
    fail_on_missing: false
  register: spectax_fetched
