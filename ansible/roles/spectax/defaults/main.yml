# status, assess, estimate, experiment or reboot.
spectax_job: status
# Further words for `spectax assess`, `estimate` or `run`, as a list.
spectax_args: "{{ ['-a'] if spectax_job == 'estimate' and not spectax_experiment else [] }}"

# On the controller. A relative path counts from where Ansible was started.
spectax_binary: "{{ role_path }}/../../../build-static/spectax"
spectax_experiment: ""
spectax_files: []
spectax_results: spectax-results

# On the host. It must allow programs to run, and outlast a reboot.
spectax_remote_tmp: /var/tmp

# For a reboot campaign.
spectax_poll_seconds: 60
spectax_boot_seconds: 1200
spectax_campaign_seconds: 86400
