metrics:
    - stressor: get
      bogo-ops: 7526
      bogo-ops-per-second-usr-sys-time: 10382.537031
      bogo-ops-per-second-real-time: 7529.232991
      wall-clock-time: 0.999571
      user-time: 0.081264
      system-time: 0.643607
      cpu-usage-per-instance: 72.518239
      max-rss: 3524

...
