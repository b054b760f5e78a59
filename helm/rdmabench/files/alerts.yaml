# The rules on results look ten minutes back and drop the scrape's own labels, so that an alert survives a restart
# of the operator.
groups:
  - name: rdmabench-results
    rules:
      # A timed run's verdict stands until the next. Any other is news for a day. A failure that blames no single node
      # stands until the nodes that had a part in it are measured again, and one that does is RdmaNodeFaulty's.
      - alert: RdmaBenchmarkFailed
        expr: |
          max by (benchmark, trigger) (last_over_time(rdmabench_benchmark_phase{phase="Failed"}[10m])) == 1
          unless on (benchmark, trigger)
          time() - last_over_time(rdmabench_benchmark_completion_timestamp_seconds{trigger!="Time"}[10m]) > 86400
          or on (benchmark, trigger) max by (benchmark, trigger) (last_over_time(rdmabench_node_suspect[10m]))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.benchmark }} found a fault in the RDMA fabric."
          description: See kubectl get rdmabenchmarks, and then rdmabench report NAME.
      - alert: RdmaBenchmarkInconclusive
        expr: |
          max by (benchmark, trigger) (last_over_time(rdmabench_benchmark_phase{phase="Error", trigger!="Once"}[10m])) == 1
          unless on (benchmark, trigger)
          time() - last_over_time(rdmabench_benchmark_completion_timestamp_seconds{trigger!="Time"}[10m]) > 86400
        labels: {severity: warning}
        annotations:
          summary: "The last run of {{ $labels.benchmark }} could not measure all that it should."
          description: kubectl get rdmabenchmarks -o wide says why.
      - alert: RdmaNodeFaulty
        expr: max by (benchmark, node, rail, device, reason) (last_over_time(rdmabench_node_fault{trigger!="Once"}[10m]))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }}{{ with $labels.device }}/{{ . }}{{ end }} failed {{ $labels.benchmark }}: {{ $labels.reason }}."
          description: The report of the run has the figures and the remedy.
  - name: rdmabench-health
    rules:
      - alert: RdmaScheduleNotReady
        expr: max by (benchmark) (rdmabench_schedule_ready) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The schedule {{ $labels.benchmark }} cannot start runs."
          description: kubectl get rdmabenchmarkschedules -o wide says why.
      - alert: RdmaScheduleOverdue
        expr: |
          time() - max by (benchmark) (rdmabench_schedule_due_timestamp_seconds) > 3600
          unless on (benchmark) rdmabench_schedule_suspended == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The schedule {{ $labels.benchmark }} should have started a run over an hour ago."
          description: kubectl get rdmabenchmarkschedules -o wide says what it is waiting for.
      - alert: RdmaBenchmarkStuckInQueue
        expr: max(rdmabench_operator_longest_queued_seconds) > 6 * 3600
        labels: {severity: warning}
        annotations:
          summary: A benchmark has been queued for over six hours.
          description: kubectl get rdmabenchmarks -o wide says what it is waiting for.
      - alert: RdmaOperatorDown
        expr: absent(max(rdmabench_operator_in_sync) == 1)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The rdmabench operator is not running, is not scraped, or cannot watch the API server.
          description: No benchmark starts, and the other alerts of rdmabench are silent. See the operator's log.
      - alert: RdmaOperatorFailing
        expr: sum by (kind) (rate(rdmabench_operator_reconciliations_total{result="error"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The rdmabench operator keeps failing on an {{ $labels.kind }}."
          description: See the operator's log.
