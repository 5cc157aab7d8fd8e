# For `promtool test rules`. Each test also has hosts that must not raise the alert.
rule_files: [../../monitoring/alerts.yml]
evaluation_interval: 1h
tests:
  - name: cost high
    interval: 1h
    input_series:
      - series: spectax_cost_low_ratio{instance="high", basis="estimated"}
        values: 0.2x3
      - series: spectax_busy_cores{instance="high", basis="estimated"}
        values: 4x3
      - series: spectax_cost_low_ratio{instance="low", basis="estimated"}
        values: 0.05x3
      - series: spectax_busy_cores{instance="low", basis="estimated"}
        values: 4x3
      - series: spectax_cost_low_ratio{instance="idle", basis="estimated"}
        values: 0.2x3
      - series: spectax_busy_cores{instance="idle", basis="estimated"}
        values: 0.01x3
      - series: spectax_cost_low_ratio{instance="stand-in", basis="stand-in"}
        values: 0.2x3
      - series: spectax_busy_cores{instance="stand-in", basis="stand-in"}
        values: 4x3
    alert_rule_test:
      - alertname: SpectaxCostHigh
        eval_time: 2h
        exp_alerts:
          - exp_labels: {basis: estimated, instance: high, severity: info}
            exp_annotations:
              summary: Mitigations take at least 20% of the CPU time on high
              description: Run 'sudo spectax assess' there to see which services pay, and what can be done.
  - name: cost rose
    interval: 1h
    input_series:
      - series: spectax_cost_low_ratio{instance="rose", basis="estimated"}
        values: 0.05x100 0.2x79
      - series: spectax_cost_high_ratio{instance="rose", basis="estimated"}
        values: 0.1x100 0.3x79
      - series: spectax_busy_cores{instance="rose", basis="estimated"}
        values: 4x180
      - series: spectax_cost_is_floor{instance="rose", basis="estimated"}
        values: 0x100 0x79
      - series: spectax_cost_low_ratio{instance="overlap", basis="estimated"}
        values: 0.05x100 0.09x79
      - series: spectax_cost_high_ratio{instance="overlap", basis="estimated"}
        values: 0.1x100 0.3x79
      - series: spectax_busy_cores{instance="overlap", basis="estimated"}
        values: 4x180
      - series: spectax_cost_is_floor{instance="overlap", basis="estimated"}
        values: 0x100 0x79
      - series: spectax_cost_low_ratio{instance="was-idle", basis="estimated"}
        values: 0.05x100 0.2x79
      - series: spectax_cost_high_ratio{instance="was-idle", basis="estimated"}
        values: 0.1x100 0.3x79
      - series: spectax_busy_cores{instance="was-idle", basis="estimated"}
        values: 0.01x100 4x79
      - series: spectax_cost_is_floor{instance="was-idle", basis="estimated"}
        values: 0x100 0x79
      - series: spectax_cost_low_ratio{instance="was-floor", basis="estimated"}
        values: 0.05x100 0.2x79
      - series: spectax_cost_high_ratio{instance="was-floor", basis="estimated"}
        values: 0.1x100 0.3x79
      - series: spectax_busy_cores{instance="was-floor", basis="estimated"}
        values: 4x180
      - series: spectax_cost_is_floor{instance="was-floor", basis="estimated"}
        values: 1x100 0x79
    alert_rule_test:
      - alertname: SpectaxCostRose
        eval_time: 178h
        exp_alerts:
          - exp_labels: {basis: estimated, instance: rose, severity: warning}
            exp_annotations:
              summary: Mitigations take more of the CPU time on rose than a week ago
              description: The cause may be a new kernel, new microcode or a different load.
  - name: new mitigation
    interval: 1h
    input_series:
      - series: spectax_estimate_timestamp_seconds{instance="updated", basis="estimated"}
        values: 1x80
      - series: spectax_mechanism_info{instance="updated", basis="estimated", scope="all", mechanism="pti", method="published"}
        values: _x48 1x32
      - series: spectax_estimate_timestamp_seconds{instance="calibrated", basis="estimated"}
        values: 1x80
      - series: spectax_mechanism_info{instance="calibrated", basis="estimated", scope="all", mechanism="pti", method="published"}
        values: 1x47
      - series: spectax_mechanism_info{instance="calibrated", basis="estimated", scope="all", mechanism="pti", method="calibrated"}
        values: _x48 1x32
      - series: spectax_estimate_timestamp_seconds{instance="new-host", basis="estimated"}
        values: _x48 1x32
      - series: spectax_mechanism_info{instance="new-host", basis="estimated", scope="all", mechanism="pti", method="published"}
        values: _x48 1x32
    alert_rule_test:
      - alertname: SpectaxNewMitigation
        eval_time: 50h
        exp_alerts:
          - exp_labels: {basis: estimated, instance: updated, severity: info, scope: all, mechanism: pti, method: published}
            exp_annotations:
              summary: The mitigation pti is newly in force on updated
              description: Run 'spectax explain pti' to see what it does.
      - alertname: SpectaxNewMitigation
        eval_time: 75h
        exp_alerts: []
  - name: stale
    interval: 1h
    input_series:
      - series: spectax_estimate_timestamp_seconds{instance="stopped", basis="estimated"}
        values: 0x4
      - series: spectax_estimate_timestamp_seconds{instance="vanished", basis="estimated"}
        values: 0
      - series: spectax_estimate_timestamp_seconds{instance="fresh", basis="estimated"}
        values: 0+3600x4
    alert_rule_test:
      - alertname: SpectaxStale
        eval_time: 3h
        exp_alerts:
          - exp_labels: {basis: estimated, instance: stopped, severity: warning}
            exp_annotations:
              summary: The estimate for stopped is more than 30 minutes old
              description: See 'systemctl status spectax-metrics.service' there.
          - exp_labels: {basis: estimated, instance: vanished, severity: warning}
            exp_annotations:
              summary: The estimate for vanished is more than 30 minutes old
              description: See 'systemctl status spectax-metrics.service' there.
