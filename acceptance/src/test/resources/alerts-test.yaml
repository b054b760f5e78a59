# For promtool test rules. Time starts at 0, so a timestamp is also an age.
rule_files: [rules.yaml]
evaluation_interval: 5m
tests:
  - name: a timed run's verdict stands, and any other is news for a day
    interval: 5m
    input_series:
      - {series: 'rdmabench_benchmark_phase{benchmark="nightly", trigger="Time", phase="Failed"}', values: 1x400}
      - {series: 'rdmabench_benchmark_phase{benchmark="once", trigger="Once", phase="Failed"}', values: 1x400}
      - {series: 'rdmabench_benchmark_phase{benchmark="good", trigger="Time", phase="Failed"}', values: 0x400}
      - {series: 'rdmabench_benchmark_phase{benchmark="nightly", trigger="NodeChange", phase="Error"}', values: 1x400}
      - {series: 'rdmabench_benchmark_phase{benchmark="typo", trigger="Once", phase="Error"}', values: 1x400}
      - {series: 'rdmabench_benchmark_completion_timestamp_seconds{benchmark="nightly", trigger="Time"}', values: 0x400}
      - {series: 'rdmabench_benchmark_completion_timestamp_seconds{benchmark="nightly", trigger="NodeChange"}', values: 0x400}
      - {series: 'rdmabench_benchmark_completion_timestamp_seconds{benchmark="once", trigger="Once"}', values: 0x400}
    promql_expr_test:
      - expr: count by (alertname, benchmark) (ALERTS{alertname=~"RdmaBenchmark.+"})
        eval_time: 23h
        exp_samples:
          - {labels: '{alertname="RdmaBenchmarkFailed", benchmark="nightly"}', value: 1}
          - {labels: '{alertname="RdmaBenchmarkFailed", benchmark="once"}', value: 1}
          - {labels: '{alertname="RdmaBenchmarkInconclusive", benchmark="nightly"}', value: 1}
      - expr: count by (alertname, benchmark) (ALERTS{alertname=~"RdmaBenchmark.+"})
        eval_time: 25h
        exp_samples:
          - {labels: '{alertname="RdmaBenchmarkFailed", benchmark="nightly"}', value: 1}

  - name: a faulty port is one alert, and lasts while the operator's pod is replaced
    interval: 1m
    input_series:
      - {series: 'rdmabench_node_fault{pod="a", benchmark="nightly", trigger="Time", node="gpu-17", rail="rail3", device="mlx5_3", reason="SlowPort"}', values: 1x2 stale}
      - {series: 'rdmabench_node_fault{pod="b", benchmark="nightly", trigger="Time", node="gpu-17", rail="rail3", device="mlx5_3", reason="SlowPort"}', values: _x6 1x9}
      - {series: 'rdmabench_node_fault{pod="b", benchmark="old", trigger="Once", node="gpu-2", reason="SlowNode"}', values: 1x2}
    alert_rule_test:
      - alertname: RdmaNodeFaulty
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, benchmark: nightly, node: gpu-17, rail: rail3, device: mlx5_3, reason: SlowPort}
            exp_annotations:
              summary: "gpu-17/mlx5_3 failed nightly: SlowPort."
              description: The report of the run has the figures and the remedy.
    promql_expr_test:
      - expr: count(ALERTS{alertname="RdmaNodeFaulty"})
        eval_time: 10m
        exp_samples: [{labels: "{}", value: 1}]
      - {expr: 'count(ALERTS{alertname="RdmaNodeFaulty"})', eval_time: 30m, exp_samples: []}

  - name: a night that passes without the nodes of a failure ends neither alert
    interval: 5m
    input_series:
      - {series: 'rdmabench_benchmark_phase{benchmark="nightly", trigger="Time", phase="Failed"}', values: 1x11 0x36}
      - {series: 'rdmabench_node_suspect{benchmark="nightly", trigger="Time", node="gpu-1", reason="SlowPath"}', values: 1x24}
      - {series: 'rdmabench_node_suspect{benchmark="nightly", trigger="Time", node="gpu-2", reason="SlowPath"}', values: 1x24}
      - {series: 'rdmabench_node_fault{benchmark="nightly", trigger="Time", node="gpu-17", reason="SlowNode"}', values: 1x24}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{benchmark="nightly"})
        eval_time: 30m
        exp_samples: &both
          - {labels: '{alertname="RdmaBenchmarkFailed"}', value: 1}
          - {labels: '{alertname="RdmaNodeFaulty"}', value: 1}
      - {expr: 'count by (alertname) (ALERTS{benchmark="nightly"})', eval_time: 2h, exp_samples: *both}
      - {expr: 'count(ALERTS{benchmark="nightly"})', eval_time: 3h, exp_samples: []}

  - name: schedules that do not run, unless they are suspended
    interval: 5m
    input_series:
      - {series: 'rdmabench_schedule_ready{benchmark="broken"}', values: 0x30}
      - {series: 'rdmabench_schedule_ready{benchmark="late"}', values: 1x30}
      - {series: 'rdmabench_schedule_due_timestamp_seconds{benchmark="late"}', values: 0x30}
      - {series: 'rdmabench_schedule_due_timestamp_seconds{benchmark="paused"}', values: 0x30}
      - {series: 'rdmabench_schedule_due_timestamp_seconds{benchmark="punctual"}', values: 300+300x30}
      - {series: 'rdmabench_schedule_suspended{benchmark="late"}', values: 0x30}
      - {series: 'rdmabench_schedule_suspended{benchmark="paused"}', values: 1x30}
    promql_expr_test:
      - expr: count by (alertname, benchmark) (ALERTS{alertname=~"RdmaSchedule.+", alertstate="firing"})
        eval_time: 55m
        exp_samples:
          - {labels: '{alertname="RdmaScheduleNotReady", benchmark="broken"}', value: 1}
      - expr: count by (alertname, benchmark) (ALERTS{alertname=~"RdmaSchedule.+", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="RdmaScheduleNotReady", benchmark="broken"}', value: 1}
          - {labels: '{alertname="RdmaScheduleOverdue", benchmark="late"}', value: 1}

  - name: an operator that is well for an hour, then ill for one, then gone
    interval: 1m
    input_series:
      - {series: rdmabench_operator_in_sync, values: 1x60 0x60}
      - {series: rdmabench_operator_longest_queued_seconds, values: 18000+60x120}
      - {series: 'rdmabench_operator_reconciliations_total{kind="RdmaBenchmark", result="error"}', values: 0x20 1x39 1+1x60}
      - {series: 'rdmabench_operator_reconciliations_total{kind="RdmaBenchmark", result="success"}', values: 0+60x120}
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 25m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="RdmaOperatorDown"}', value: 1}
          - {labels: '{alertname="RdmaOperatorFailing"}', value: 1}
          - {labels: '{alertname="RdmaBenchmarkStuckInQueue"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="RdmaOperatorDown"}', value: 1}
