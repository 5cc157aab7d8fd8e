# Example alerts. Adjust the limits to your machines.
# Only basis="estimated" describes what a real machine pays now.
groups:
  - name: spectax
    rules:
      # The low end of the range is compared, and only while the machine has work to do.
      - alert: SpectaxCostHigh
        expr: |
          avg_over_time(spectax_cost_low_ratio{basis="estimated"}[1h]) > 0.10
          and avg_over_time(spectax_busy_cores[1h]) > 0.5
        for: 1h
        labels:
          severity: info
        annotations:
          summary: Mitigations take at least {{ $value | humanizePercentage }} of the CPU time on {{ $labels.instance }}
          description: Run 'sudo spectax assess' there to see which services pay, and what can be done.

      # The same hours of last week usually had a similar load. The two ranges must not overlap,
      # and last week's total must not have left out a cost.
      - alert: SpectaxCostRose
        expr: |
          avg_over_time(spectax_cost_low_ratio{basis="estimated"}[6h])
            > avg_over_time(spectax_cost_high_ratio[6h] offset 1w)
          and avg_over_time(spectax_busy_cores[6h]) > 0.5
          and avg_over_time(spectax_busy_cores[6h] offset 1w) > 0.5
          and max_over_time(spectax_cost_is_floor[6h] offset 1w) == 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Mitigations take more of the CPU time on {{ $labels.instance }} than a week ago
          description: The cause may be a new kernel, new microcode or a different load.

      # It fires for a day, and not for a host that was unknown until then.
      - alert: SpectaxNewMitigation
        expr: |
          spectax_mechanism_info{basis="estimated", scope="all"}
          unless ignoring (method) count_over_time(spectax_mechanism_info[6d] offset 1d)
          and ignoring (mechanism, scope, method)
            count_over_time(spectax_estimate_timestamp_seconds[6d] offset 1d)
        labels:
          severity: info
        annotations:
          summary: The mitigation {{ $labels.mechanism }} is newly in force on {{ $labels.instance }}
          description: Run 'spectax explain {{ $labels.mechanism }}' to see what it does.

      # The node exporter goes on serving an old file. A file that has vanished counts for a day.
      - alert: SpectaxStale
        expr: time() - max_over_time(spectax_estimate_timestamp_seconds{basis="estimated"}[1d]) > 30 * 60
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The estimate for {{ $labels.instance }} is more than 30 minutes old
          description: See 'systemctl status spectax-metrics.service' there.
